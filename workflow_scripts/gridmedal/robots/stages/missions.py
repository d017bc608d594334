"""Stage: snapshots → their parsed missions."""

from pathlib import Path

from gridmedal.robots import table as tables
from gridmedal.robots.missions import compute


def run(out: Path, snapshots: Path, observations: Path) -> None:
    """`observations` is only named in messages."""
    tables.save(out, compute(tables.load([snapshots]), observations))
