"""Validate, score and rank submissions for either task."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from gridmedal import api
from gridmedal.common.grade import as_table
from gridmedal.errors import UserError


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("submissions", nargs="*", type=Path, metavar="SUBMISSION")
    parser.add_argument("--data", required=True, metavar="PATH", help="the task's zip or folder, or `practice`")
    parser.add_argument(
        "--split", choices=("a", "b", "public", "holdout", "test"), help="needed where the files do not tell"
    )
    parser.add_argument("--export-holdout", type=Path, metavar="FILE", help="write the Cuties holdout's id,img list")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def main(options: Namespace) -> int:
    if options.export_holdout:
        if options.export_holdout.exists():
            raise UserError(f"{options.export_holdout} already exists. Choose a new file.")
        api.export_holdout(options.data, options.export_holdout)
    elif not options.submissions:
        raise UserError("Give at least one submission, or --export-holdout FILE.")
    grades = api.score(options.submissions, options.data, options.split) if options.submissions else []
    if grades:
        print(json.dumps(list(map(asdict, grades)), indent=2) if options.json else as_table(grades))
    return int(not all(grade.valid for grade in grades))
