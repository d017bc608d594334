"""Write an editable copy of the workflow."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from gridmedal import project


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="default: the current folder")


def main(options: Namespace) -> int:
    project.init(options.folder)
    print(f"Wrote the workflow to {options.folder.resolve()}. Edit it, and use `gridmedal run` there.")
    return 0
