"""Stage: a split's JSON → a validated table of snapshots."""

from pathlib import Path

from gridmedal.robots import table as tables
from gridmedal.robots.data.snapshots import read


def run(out: Path, observations: Path) -> None:
    tables.save(out, read(observations))
