"""Validate, score and rank submissions for either task."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from gridmedal import api
from gridmedal.cli._options import add_json
from gridmedal.common import atomic
from gridmedal.common.grade import as_sheet, as_table, is_sheet
from gridmedal.errors import UserError


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("submissions", nargs="*", type=Path, metavar="FILE_OR_FOLDER")
    parser.add_argument(
        "--data", required=True, metavar="PATH", help="the task's zip or folder, a class's key, or `practice`"
    )
    parser.add_argument(
        "--split", choices=("a", "b", "public", "holdout", "test"), help="needed where the files do not tell"
    )
    parser.add_argument("--export-holdout", type=Path, metavar="FILE", help="write the Cuties holdout's id,img list")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also write a grade sheet")
    add_json(parser)


def main(options: Namespace) -> int:
    if options.csv and options.csv.exists() and not is_sheet(options.csv):
        raise UserError(f"{options.csv} already exists, and is not a grade sheet as this wrote it. Choose a new file.")
    if options.export_holdout:
        if options.export_holdout.exists():
            raise UserError(f"{options.export_holdout} already exists. Choose a new file.")
        api.export_holdout(options.data, options.export_holdout)
    elif not options.submissions:
        raise UserError("Give at least one submission, or --export-holdout FILE.")
    grades = api.score(options.submissions, options.data, options.split) if options.submissions else []
    if options.csv:
        atomic.write(options.csv, as_sheet(grades))
    if grades:
        print(json.dumps(list(map(asdict, grades)), indent=2) if options.json else as_table(grades))
    return int(not all(grade.valid for grade in grades))
