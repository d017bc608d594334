"""Stage: simulated robots → practice data."""

from pathlib import Path

from gridmedal.robots.simulator import simulate
from gridmedal.robots.simulator.settings import Simulation


def run(out: Path, simulation: Simulation) -> None:
    simulate.run(out, simulation, "practice")
