"""Which snapshots come from the same room."""

import numpy as np

from gridmedal.robots import grid
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import Thing


def group_numbers(rows: Array) -> Array:
    """The same number for equal rows of (rows, k)."""
    rows = np.ascontiguousarray(rows)
    return np.unique(rows.view(np.dtype((np.void, rows[0].nbytes))), return_inverse=True)[1].ravel()


def room_numbers(table: Table) -> Array:
    """A room is what an episode leaves unchanged: the robot, the mission, and all but the robot, its token and X."""
    movable = (table["things"] == Thing.ROBOT) | grid.own_token(table) | grid.mission_object(table, "x")
    fixed = np.where(movable, Thing.EMPTY * 8, table["things"] * 8 + table["colours"]).astype(np.uint8)
    mission = [table[name] for name in ("robot", "phrasing", "x_thing", "x_colour", "y_thing", "y_colour")]
    return group_numbers(np.column_stack([fixed, *mission]))
