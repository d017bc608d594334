"""Options that several commands share."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gridmedal import api
from gridmedal.common.grade import printable
from gridmedal.common.nested import merge
from gridmedal.engine.config_files import parse_words, read_all
from gridmedal.engine.task import task_class


def add_model(parser: ArgumentParser, task: str) -> None:
    parser.add_argument("--model", type=Path, help=f"default: the model in results/{task}/")


def chosen_model(options: Namespace, task: str) -> Path:
    path: Path = options.model or api.default_model(task)
    print(f"model: {printable(str(path))}", file=sys.stderr)
    return path


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")


def add_config(parser: ArgumentParser) -> None:
    parser.add_argument("--config", nargs="+", default=[], metavar="KEY=VALUE", help="change keys of config.yaml")
    parser.add_argument("--configfile", nargs="+", default=[], type=Path, metavar="FILE", help="the same, from files")


def pass_on(parser: ArgumentParser) -> None:
    """Options that the command does not know end up in `options.passed_on`."""
    parser.epilog = "Other options, given last, go to Snakemake: --workflow-profile profiles/slurm, -c 4, …"
    parser.allow_abbrev = False
    parser.set_defaults(passed_on=[])


def config_changes(options: Namespace) -> dict[str, Any]:
    return dict(merge(read_all(options.configfile), parse_words(options.config)))


def score_format(task: str) -> Callable[..., str]:
    """Make a function that writes a score with the task's number of decimals."""
    decimals = task_class(task).decimals
    return lambda value, sign="": "-" if value is None else f"{value:{sign}.{decimals}f}"
