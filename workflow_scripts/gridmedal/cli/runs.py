"""List every holdout score so far, each against the run that it came from."""

import json
from argparse import ArgumentParser, Namespace

from gridmedal import api
from gridmedal.cli._options import add_config, add_json, config_changes, score_format
from gridmedal.common.grade import aligned
from gridmedal.tasks import task_modules


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", choices=list(task_modules()))
    parser.add_argument(
        "--sort", nargs="?", choices=("time", "score"), const="score", default="time", help="default: time"
    )
    parser.add_argument("--name", nargs=2, metavar=("RUN", "NAME"), help="give a run a name")
    baseline = parser.add_mutually_exclusive_group()
    baseline.add_argument("--baseline", metavar="RUN", help="compare with this run from now on")
    baseline.add_argument("--clear-baseline", action="store_true", help="let `compare` choose the baseline again")
    add_json(parser)
    add_config(parser)


def main(options: Namespace) -> int:
    task, config = options.task, config_changes(options)
    if options.name:
        api.name_run(*options.name, **config)
    if options.baseline or options.clear_baseline:
        api.set_baseline(task, options.baseline, **config)
    table = api.runs(task, options.sort == "score", **config)
    runs = json.loads(table.to_json(orient="records", double_precision=15))
    figure = score_format(task)
    rows = [
        ("id", "name", "time", "recipe", "data", "score", "95 % interval", "baseline", "gain", "outcome", "changed")
    ]
    for run in runs:
        scores = figure(run["score"]), " to ".join(figure(bound) for bound in run["interval"])
        against = run["baseline"] or "", figure(run["gain"], "+"), run["outcome"], run["changed"]
        rows.append((run["id"], run["name"] or "", run["time"], run["recipe"], run["data"], *scores, *against))
    if options.json:
        print(json.dumps(runs, indent=2))
    elif runs:
        print(aligned(rows))
        if fixed := table.attrs["fixed_baseline"]:
            print(f"The baseline is fixed at {fixed}, until --clear-baseline.")
    else:
        print(f"There are no {task} runs yet. Each holdout score that the workflow makes is one.")
    return 0
