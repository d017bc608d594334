"""Split a task's data into a folder for the students and a key for `gridmedal score`."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gridmedal import api
from gridmedal.cli._options import add_json
from gridmedal.common.grade import printable
from gridmedal.tasks import task_modules


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", choices=list(task_modules()))
    parser.add_argument("--data", required=True, metavar="PATH", help="anything that the workflow takes")
    parser.add_argument("--students", required=True, type=Path, metavar="FOLDER", help="a new folder, to hand out")
    parser.add_argument("--key", required=True, type=Path, metavar="FOLDER", help="a new folder, to keep")
    add_json(parser)


def main(options: Namespace) -> int:
    counts = api.handout(options.task, options.data, options.students, options.key)
    lines = [
        f"Hand out {options.students}: {counts['train']:,} examples to train on and {counts['test']:,} to predict.",
        f"{counts['left_out']:,} were left out, as too close to one of those.",
        f"Keep {options.key} for `gridmedal score FOLDER --data {options.key}`.",
    ]
    print(json.dumps(counts) if options.json else "\n".join(map(printable, lines)))
    return 0
