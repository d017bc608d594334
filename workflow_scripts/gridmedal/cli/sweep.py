"""Try every combination of some settings of a recipe, and rank them on the holdout."""

import json
import sys
from argparse import ArgumentParser, Namespace

from gridmedal.cli._options import add_config, add_json, config_changes, figure, pass_on
from gridmedal.common.grade import aligned
from gridmedal.config import TASKS


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("recipe", metavar="RECIPE")
    parser.add_argument(
        "grid", nargs="+", metavar="KEY=A,B", help="such as epochs=10,20 or 'net.widths=[8,16],[16,32]'"
    )
    parser.add_argument("--seeds", type=int, default=1, metavar="N", help="default: 1")
    parser.add_argument("--folds", type=int, metavar="K", help="cross-validate instead of using the holdout")
    parser.add_argument("-n", "--dry-run", action="store_true", help="only say how many trainings it would start")
    add_json(parser)
    add_config(parser)
    pass_on(parser)


def main(options: Namespace) -> int:
    from gridmedal.experiments import grid, sweeping

    task, wishes = options.task, (options.seeds, options.folds, options.dry_run, options.passed_on)
    found = sweeping.sweep(config_changes(options), task, options.recipe, grid.parsed(options.grid), *wishes)
    if options.dry_run:
        text = f"{found.trainings} training{'s' * (found.trainings != 1)} to start."
        print(json.dumps({"trainings": found.trainings}) if options.json else text)
    elif options.json:
        print(json.dumps(found.rows, indent=2))
    else:
        keys = [key for key in found.rows[0]["settings"] if key in found.table() or f"{key}_setting" in found.table()]
        rows = [(*keys, "mean", "spread", "seeds", "")]
        for place, row in enumerate(found.rows):
            remark = "FAILED" if row["mean"] is None else "cannot be told from the best" * row["like_best"]
            figures = figure(task, row["mean"]), figure(task, row["spread"]), str(row["seeds"])
            rows.append((*(str(row["settings"][key]) for key in keys), *figures, remark if place else "the best"))
        print(f"Scores on {found.data} data:\n{aligned(rows)}\n\nThe best, to paste:\n{found.winner}")
        print(f"The table and a plot are in {found.folder}")
    if found.error:
        print(f"error: {found.error}", file=sys.stderr)
    return int(bool(found.error))
