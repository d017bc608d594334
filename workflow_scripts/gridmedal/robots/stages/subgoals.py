"""Stage: parsed snapshots → their sub-goals and distances."""

from pathlib import Path

from gridmedal.robots.data import parquet
from gridmedal.robots.subgoals import compute


def run(out: Path, parsed: list[Path]) -> None:
    parquet.extend(out, parsed, compute)
