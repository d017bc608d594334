"""Which snapshots come from the same room, and holdouts of whole rooms."""

import numpy as np

from gridmedal.robots import grid
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import Thing

HOLDOUT_SHARE = 0.1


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


def held_out(robots: Array, groups: Array, share: float, seed: int) -> Array:
    """True for about `share` of each robot's rows. A robot always keeps a group to learn from."""
    random = np.random.RandomState(seed)
    held = np.zeros(len(robots), bool)
    for robot in np.unique(robots):
        names, sizes = np.unique(groups[robots == robot], return_counts=True)
        order = random.permutation(len(names))
        count = np.searchsorted(np.cumsum(sizes[order]), share * sizes.sum()) + 1
        held |= np.isin(groups, names[order[: min(count, len(names) - 1)]])
    return held
