"""Say whether a change helped.

By default the latest run is compared with the one before it on the same data. Given one run, the latest is compared
with that; given two, the second with the first.
"""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gridmedal import api
from gridmedal.cli._options import add_config, add_json, config_changes, pass_on, score_format
from gridmedal.common.grade import aligned, printable
from gridmedal.tasks import task_modules


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", choices=list(task_modules()))
    parser.add_argument("first", nargs="?", metavar="RUN")
    parser.add_argument("second", nargs="?", metavar="RUN")
    parser.add_argument("--seeds", type=int, metavar="N", help="train what is missing for N seeds a side")
    parser.add_argument("--diff", action="store_true", help="show the diff of the modules that changed")
    parser.add_argument(
        "--html", nargs="?", type=Path, const=Path("comparison.html"), metavar="FILE", help="write a page with pictures"
    )
    add_json(parser)
    add_config(parser)
    pass_on(parser)


def main(options: Namespace) -> int:
    task, wishes = options.task, {"seeds": options.seeds, "html": options.html, "options": options.passed_on}
    found = api.compare(task, options.first, options.second, **wishes, **config_changes(options))
    if options.html:
        print(printable(f"Wrote {options.html}"), file=sys.stderr)
    shown = found.as_json() | ({"diff": found.diff()} if options.diff else {})
    if options.json:
        print(json.dumps(shown, indent=2))
        return 0
    figure = score_format(task)
    sides = [("run", "recipe", "seeds", f"holdout score, {shown['data']} data")]
    for run, seeds, score in zip((found.first, found.second), found.seeds, found.scores, strict=True):
        sides.append((run.name or run.id, run.facts.recipe, str(len(seeds)), figure(score)))
    changed = [f"{key}: {before} → {after}" for key, (before, after) in found.changed["settings"].items()]
    changed += [*found.changed["modules"], *found.changed["files"]]
    where = [tuple(found.where.columns)]
    where += [tuple(figure(v) if isinstance(v, float) else str(v) for v in row.values()) for row in shown["where"]]
    low, high = (figure(bound, "+") for bound in found.interval)
    parts = [
        aligned(sides),
        "Changed:\n" + "\n".join(f"  {printable(line)}" for line in changed or ["nothing"]),
        "\n".join(map(printable, shown.get("diff", "").expandtabs().splitlines())),
        aligned(where) if shown["where"] else "",
        f"Difference {figure(found.difference, '+')}, 95 % interval {low} to {high}: {found.verdict}",
        found.advice and f"That leaves out the luck of the training seed. To settle it:\n  {found.advice}",
    ]
    print("\n\n".join(filter(None, parts)))
    return 0
