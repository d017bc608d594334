"""Stage: the two holdouts of the training rows."""

from pathlib import Path

import numpy as np

from gridmedal.errors import UserError
from gridmedal.robots import table as tables
from gridmedal.robots.rooms import held_out, room_numbers

SHARE = 0.1


def run(out: Path, parsed: list[Path]) -> None:
    table = tables.load(parsed)
    robots = table["robot"]
    grouped = held_out(robots, room_numbers(table), SHARE, seed=0)
    if not grouped.any():
        raise UserError("No robot has training rows from two rooms, so nothing can be held out. Give more rows.")
    tables.save(out, {"grouped": grouped, "random": held_out(robots, np.arange(len(robots)), SHARE, seed=0)})
