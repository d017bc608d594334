"""Stage: a split's answers → a validated column. A test split's goes to scoring and nowhere else."""

from pathlib import Path

from gridmedal.robots import table as tables
from gridmedal.robots.data.actions import read_actions


def run(out: Path, answers: Path, snapshots: Path) -> None:
    tables.save(out, {"label": read_actions(answers, len(tables.load([snapshots])["robot"]))})
