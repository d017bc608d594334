"""Predict each snapshot's next action, as the contest's JSON list."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gridmedal import api
from gridmedal.cli._options import add_json, add_model, chosen_model
from gridmedal.common import atomic
from gridmedal.errors import UserError


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("snapshots", type=Path, metavar="SNAPSHOTS.json")
    parser.add_argument("--out", type=Path, help="write the list to this file instead of printing it")
    parser.add_argument(
        "--draw",
        nargs="*",
        type=int,
        metavar="ROW",
        help="draw these rooms (default: all) with sub-goal and probabilities",
    )
    add_model(parser, "robots")
    add_json(parser)


def main(options: Namespace) -> int:
    from gridmedal.robots.scoring.drawing import LEGEND

    if options.out and options.out.resolve() == options.snapshots.resolve():
        raise UserError(f"--out would overwrite {options.snapshots}. Choose another file.")
    prediction = api.act(options.snapshots, chosen_model(options, "robots"))
    if options.json:
        print(json.dumps({"actions": prediction.actions, "chances": prediction.chances.tolist()}))
    elif options.draw is not None:
        rows = options.draw or range(len(prediction.chances))
        print(*(f"row {row}, {prediction.draw(row)}" for row in rows), LEGEND, sep="\n\n")
    if options.out:
        atomic.write(options.out, json.dumps(prediction.actions).encode())
    elif options.draw is None and not options.json:
        print(json.dumps(prediction.actions))
    return 0
