"""List and remove the artifacts that no current result comes from; models are kept."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from gridmedal import project
from gridmedal.cache import clean as cleaning


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-n", "--dry-run", action="store_true", help="only list them")
    parser.add_argument("--model", action="append", default=[], metavar="NAME", help="also remove this trained model")
    parser.add_argument("--results", type=Path, metavar="FOLDER", help="default: `results` of config.yaml")


def main(options: Namespace) -> int:
    for line in cleaning.clean(options.results or project.load_config().results, options.model, options.dry_run):
        print(line)
    return 0
