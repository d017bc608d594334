"""Write simulated Robot Chasing data in the published layout."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gridmedal.cli._options import add_json
from gridmedal.common.user_files import require_empty
from gridmedal.engine.config import load_config
from gridmedal.robots.simulator.settings import Simulation


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path)
    parser.add_argument("--family", choices=("imitators", "rule_followers"), default="imitators")
    for key, value in Simulation().model_dump(exclude={"family"}).items():
        parser.add_argument(
            f"--{key.replace('_', '-')}", type=int, default=value, metavar="N", help=f"default: {value}"
        )
    add_json(parser)


def main(options: Namespace) -> int:
    from gridmedal.robots.simulator import simulate as simulating

    require_empty(options.folder)
    keys = ("family", "train_rows", "test_rows", "rows_per_episode", "seed")
    config = load_config(robots_practice={key: getattr(options, key) for key in keys})
    simulation = Simulation(**config.as_written()["robots_practice"])
    simulating.run(options.folder, simulation, "simulated")
    text = f"Wrote simulated {simulation.family} to {options.folder}. gridmedal.json there describes them."
    print(json.dumps({"folder": str(options.folder), **simulation.model_dump()}) if options.json else text)
    return 0
