"""Write a run's workflow, code and configuration into a new folder."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gridmedal import api
from gridmedal.cli._options import add_config, add_json, config_changes
from gridmedal.common.grade import printable


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="its id or name")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    add_json(parser)
    add_config(parser)


def main(options: Namespace) -> int:
    target = api.restore(options.run, options.folder, **config_changes(options))
    text = printable(f"Wrote the run to {options.folder}. There, `gridmedal run {target}` scores it.")
    print(json.dumps({"folder": str(options.folder), "target": str(target)}) if options.json else text)
    return 0
