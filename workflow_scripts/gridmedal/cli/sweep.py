"""Try every combination of some settings of a recipe, and rank them on the holdout."""

import json
import shlex
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from gridmedal.cli._options import add_config, add_json, config_changes, pass_on, score_format
from gridmedal.common.grade import aligned
from gridmedal.tasks import task_modules

if TYPE_CHECKING:
    from gridmedal.experiments.sweeping import Sweep


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", choices=list(task_modules()))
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


REMARKS = {
    None: "the best",
    "worse": "worse than the best",
    "same predictions": "the same predictions as the best",
    "needs more seeds": "more seeds are needed to tell",
    "too small for this much data": "too close to the best for this much data",
}


def _print_table(found: "Sweep", options: Namespace) -> None:
    keys, figure = found.varied_keys(), score_format(options.task)
    lines = [(*keys, "mean", "spread", "seeds", "")]
    for row in found.rows:
        remark = "FAILED" if row.mean is None else REMARKS.get(row.against_best, "")
        values = (str(row.settings[key]) for key in keys)
        lines.append((*values, figure(row.mean), figure(row.spread), str(row.seeds), remark))
    print(f"Scores on {found.data} data:\n{aligned(lines)}\n")
    unclear, again = {row.against_best for row in found.rows}, shlex.join(["gridmedal", *sys.argv[1:]])
    if "needs more seeds" in unclear:
        print(f"For more seeds:\n  {again} --seeds {max(3, 2 * options.seeds)}")
    elif "too small for this much data" in unclear and not options.folds:
        print(f"To judge on all training examples:\n  {again} --folds 5")
    print(f"The best, as a configuration file:\n{found.winner}")
    if len(found.rows) > 1:
        print("Luck flatters the best of several. To confirm it on fresh seeds:")
        print(
            f"  gridmedal compare {options.task} --seeds auto --configfile {shlex.quote(f'{found.folder}/winner.yaml')}"
        )
    print(f"The table and a plot are in {found.folder}")


def main(options: Namespace) -> int:
    from gridmedal.experiments import grid, sweeping

    plan = sweeping.Plan(options.task, options.recipe, grid.parse(options.grid), options.seeds, options.folds)
    found = sweeping.sweep(plan, config_changes(options), options.passed_on, options.dry_run)
    if options.dry_run:
        text = f"{found.trainings} training{'' if found.trainings == 1 else 's'} to start."
        print(json.dumps({"trainings": found.trainings}) if options.json else text)
    elif options.json:
        print(json.dumps([vars(row) for row in found.rows], indent=2))
    else:
        _print_table(found, options)
    if found.error:
        print(f"error: {found.error}", file=sys.stderr)
    return 1 if found.error else 0
