"""Write an editable copy of the workflow."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gridmedal.cli._options import add_json
from gridmedal.engine import project


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="default: the current folder")
    add_json(parser)


def main(options: Namespace) -> int:
    project.init(options.folder)
    text = f"Wrote the workflow to {options.folder.resolve()}. Edit it, and use `gridmedal run` there."
    print(json.dumps({"folder": str(options.folder.resolve())}) if options.json else text)
    return 0
