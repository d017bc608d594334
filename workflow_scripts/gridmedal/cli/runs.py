"""List every holdout score so far, with what changed from one to the next."""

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
    add_json(parser)
    add_config(parser)


def main(options: Namespace) -> int:
    task, config = options.task, config_changes(options)
    if options.name:
        api.name_run(*options.name, **config)
    table = api.runs(task, options.sort == "score", **config)
    runs = json.loads(table.to_json(orient="records", double_precision=15))
    figure = score_format(task)
    rows = [("id", "name", "time", "recipe", "data", "score", "95 % interval", "changed")]
    for run in runs:
        scores = figure(run["score"]), " to ".join(figure(bound) for bound in run["interval"])
        rows.append((run["id"], run["name"] or "", run["time"], run["recipe"], run["data"], *scores, run["changed"]))
    if options.json:
        print(json.dumps(runs, indent=2))
    elif runs:
        print(aligned(rows))
    else:
        print(f"There are no {task} runs yet. Each holdout score that the workflow makes is one.")
    return 0
