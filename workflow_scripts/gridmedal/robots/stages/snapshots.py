"""Stage: a split's JSON → a validated table of snapshots."""

from pathlib import Path

from gridmedal.robots.data import parquet
from gridmedal.robots.data.probe import fixed_snapshots
from gridmedal.robots.data.snapshots import read


def run(out: Path, observations: Path) -> None:
    parquet.save(out, read(observations))
    parquet.save(out, fixed_snapshots(), parquet.PROBE)
