"""Compute what lies in the cells around the robot.

To check a change: `gridmedal compare robots --seeds 3`. `api.table()` opens the result.
"""

import numpy as np

from gridmedal.robots import grid
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import PORTABLE, SIZE, STEPS, Thing


def _ring(table: Table, radius: int) -> Array:
    """The things at exactly that many rows or columns from the robot. Beyond the wall is more wall."""
    span = range(-radius, radius + 1)
    steps = np.array([(down, right) for down in span for right in span if max(abs(down), abs(right)) == radius])
    cells = np.clip(grid.coordinates(np.arange(SIZE * SIZE))[:, None] + steps, 0, SIZE - 1) @ (SIZE, 1)
    return grid.at(table["things"], cells[table["cell"]])


def compute(table: Table) -> Table:
    near, far = _ring(table, 1), _ring(table, 2)
    front = grid.at(table["things"], table["cell"] + np.take(STEPS, table["direction"]))
    return {
        "front": np.column_stack([front == thing for thing in (Thing.EMPTY, Thing.WALL, *PORTABLE)]),
        "blocked_sides": grid.at(table["things"], table["cell"][:, None] + STEPS) != Thing.EMPTY,
        "blocked_3x3": near != Thing.EMPTY,
        "blocked_5x5": np.hstack([near, far]) != Thing.EMPTY,
        "occupied_5x5": np.isin(np.hstack([near, far]), PORTABLE),
        "types_3x3": np.hstack([near == thing for thing in (Thing.WALL, *PORTABLE)]),
        "types_5x5": np.hstack([ring == thing for thing in (Thing.WALL, *PORTABLE) for ring in (near, far)]),
    }
