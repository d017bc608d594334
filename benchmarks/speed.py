"""Run the benchmarks. Give them an otherwise idle machine."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import cache, commands, cores, cuties, cuties_step, experiments, loop, robots, verdicts, waiting
from gridmedal.robots.simulator import simulate
from gridmedal.robots.simulator.settings import Simulation

CUTIES = {"extraction": cuties.extraction, "training": cuties.training, "step": cuties_step.step}
CUTIES |= {
    "lengths": cuties_step.lengths,
    "idle": cache.idle,
    "verifying": cache.verifying,
    "verdicts": verdicts.rates,
    "cuties_loop": loop.cuties,
    "commands": commands.commands,
    "two_cores": cores.two_cores,
    "busy": waiting.busy,
    "sweep": experiments.sweep,
    "ranking": experiments.ranking,
}
ROBOTS = {"tables": robots.tables, "recipes": robots.recipes, "robots_loop": loop.robots}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=[*CUTIES, *ROBOTS])
    parser.add_argument("--cuties", help="as cuties_data; default: practice")
    parser.add_argument("--recipe", help="as cuties_recipe; default: that of config.yaml")
    parser.add_argument("--robots", help="a data folder; default: 60,000 simulated rows")
    parser.add_argument("--results", help="as `results`; default: that of config.yaml")
    parser.add_argument(
        "--against", metavar="CHECKOUT", help="only time a Cuties step, against that of another checkout"
    )
    options = parser.parse_args()
    config = {"cuties_data": options.cuties or "practice"}
    given = {"cuties_recipe": options.recipe, "robots_data": options.robots or "practice", "results": options.results}
    config |= {key: value for key, value in given.items() if value}
    if options.against:
        print(*cuties_step.against(config, options.against))
        return
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.only or [*CUTIES, *ROBOTS]:
            if name in ROBOTS and not options.robots:
                options.robots = scratch
                simulate.run(Path(scratch), Simulation(), "simulated")
            for line in CUTIES[name](config) if name in CUTIES else ROBOTS[name](options.robots):
                print(line, flush=True)


if __name__ == "__main__":
    main()
