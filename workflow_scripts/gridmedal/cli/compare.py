"""Say whether a change helped.

With no run named, the candidate is what you last asked for, with the code and config.yaml as they are now, and the
baseline is the run that it came from. One run names the baseline; two name the baseline and the candidate.
"""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from gridmedal import api
from gridmedal.cli._options import add_config, add_json, config_changes, pass_on
from gridmedal.common.grade import printable
from gridmedal.tasks import task_modules


def _seeds(text: str) -> int | str:
    if text != "auto" and not text.lstrip("-").isdigit():
        raise ArgumentTypeError("give a number, or auto")
    return text if text == "auto" else int(text)


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", choices=list(task_modules()))
    parser.add_argument("first", nargs="?", metavar="RUN")
    parser.add_argument("second", nargs="?", metavar="RUN")
    parser.add_argument(
        "--seeds", type=_seeds, metavar="N", help="train what is missing for N seeds a side; `auto` adds them as needed"
    )
    parser.add_argument(
        "--folds", type=int, metavar="K", help="judge on all training examples, in K folds of two seeds each"
    )
    parser.add_argument("--diff", action="store_true", help="show the diff of the modules that changed")
    parser.add_argument(
        "--html", nargs="?", type=Path, const=Path("comparison.html"), metavar="FILE", help="write a page with pictures"
    )
    add_json(parser)
    add_config(parser)
    pass_on(parser)


def main(options: Namespace) -> int:
    wishes = {"seeds": options.seeds, "folds": options.folds, "html": options.html, "options": options.passed_on}
    found = api.compare(options.task, options.first, options.second, **wishes, **config_changes(options))
    if options.html:
        print(printable(f"Wrote {options.html}"), file=sys.stderr)
    if options.json:
        print(json.dumps(found.as_json() | ({"diff": found.diff()} if options.diff else {}), indent=2))
    else:
        print(found.as_text(options.diff))
    return 0
