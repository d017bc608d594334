"""Options that several commands share."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gridmedal import api
from gridmedal.common.grade import printable


def add_model(parser: ArgumentParser, task: str) -> None:
    parser.add_argument("--model", type=Path, help=f"default: the model in results/{task}/")


def chosen_model(options: Namespace, task: str) -> Path:
    path: Path = options.model or api.default_model(task)
    print(f"model: {printable(str(path))}", file=sys.stderr)
    return path
