"""Run the benchmarks. Give them an otherwise idle machine."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import cuties, robots
from gridmedal.robots.simulator import simulate
from gridmedal.robots.simulator.settings import Simulation

CUTIES = {"extraction": cuties.extraction, "training": cuties.training}
ROBOTS = {"tables": robots.tables, "recipes": robots.recipes}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=[*CUTIES, *ROBOTS])
    parser.add_argument("--cuties", help="as cuties_data; default: practice")
    parser.add_argument("--robots", help="a data folder; default: 60,000 simulated rows")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only or [*CUTIES, *ROBOTS]:
            if name in ROBOTS and not options.robots:
                options.robots = scratch
                simulate.run(Path(scratch), Simulation(), "simulated")
            for line in CUTIES[name](options.cuties or "practice") if name in CUTIES else ROBOTS[name](options.robots):
                print(line, flush=True)


if __name__ == "__main__":
    main()
