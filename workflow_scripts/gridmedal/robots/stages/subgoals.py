"""Stage: parsed snapshots → their sub-goals and distances."""

from pathlib import Path

from gridmedal.robots import table as tables
from gridmedal.robots.subgoals import compute


def run(out: Path, parsed: list[Path]) -> None:
    tables.save(out, compute(tables.load(parsed)))
