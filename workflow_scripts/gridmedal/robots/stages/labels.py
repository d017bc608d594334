"""Stage: a split's answers → a validated column. A test split's goes to scoring and nowhere else."""

from pathlib import Path

from gridmedal.robots.data import parquet
from gridmedal.robots.data.actions import read_actions


def run(out: Path, answers: Path, snapshots: Path) -> None:
    parquet.save(out, {"label": read_actions(answers, len(parquet.load([snapshots])["robot"]))})
