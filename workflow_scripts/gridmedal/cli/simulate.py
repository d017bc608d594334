"""Write simulated Robot Chasing data in the published layout."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from gridmedal import project
from gridmedal.errors import UserError
from gridmedal.robots.simulator.settings import Simulation


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path)
    parser.add_argument("--family", choices=("imitators", "rule_followers"), default="imitators")
    for key, value in Simulation().model_dump(exclude={"family"}).items():
        parser.add_argument(
            f"--{key.replace('_', '-')}", type=int, default=value, metavar="N", help=f"default: {value}"
        )


def main(options: Namespace) -> int:
    from gridmedal.robots.simulator import simulate as simulating

    if options.folder.exists() and any(options.folder.iterdir()):
        raise UserError(f"{options.folder} is not empty. Choose a new folder.")
    keys = ("family", "train_rows", "test_rows", "rows_per_episode", "seed")
    simulation = project.load_config(robots_practice={key: getattr(options, key) for key in keys}).robots_practice
    simulating.run(options.folder, simulation, "simulated")
    print(f"Wrote simulated {simulation.family} to {options.folder}. gridmedal.json there describes them.")
    return 0
