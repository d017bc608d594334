"""Stage: snapshots → their parsed missions."""

from pathlib import Path

from gridmedal.robots.data import parquet
from gridmedal.robots.missions import compute


def run(out: Path, snapshots: Path, observations: Path) -> None:
    """`observations` is only named in messages."""
    parquet.extend(out, [snapshots], lambda table: compute(table, observations))
