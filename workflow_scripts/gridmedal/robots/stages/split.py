"""Stage: the two holdouts of the training rows."""

from pathlib import Path

import numpy as np

from gridmedal.common.folds import in_fold
from gridmedal.errors import UserError
from gridmedal.robots.data import parquet
from gridmedal.robots.rooms import HOLDOUT_SHARE, held_out, room_numbers


def run(out: Path, parsed: list[Path], fold: tuple[int, int] | None = None) -> None:
    table = parquet.load(parsed)
    robots = table["robot"]
    rooms = room_numbers(table)
    grouped = in_fold(robots, rooms, fold) if fold else held_out(robots, rooms, HOLDOUT_SHARE, seed=0)
    if not grouped.any():
        raise UserError("No robot has training rows from two rooms, so nothing can be held out. Give more rows.")
    parquet.save(out, {"grouped": grouped, "random": held_out(robots, np.arange(len(robots)), HOLDOUT_SHARE, seed=0)})
