"""Compute where things are: absolute positions, and offsets from the robot.

To check a change: `gridmedal compare robots --seeds 3`. `api.table()` opens the result.
"""

import numpy as np

from gridmedal.robots import grid
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import COLOURS, OBJECTS, SIZE, Thing

FLOOR = SIZE - 2


def _position(places: Array) -> Array:
    """Twice the way from the room's centre, so that it stays whole; 0 for an absent thing."""
    return np.where((places != grid.NOWHERE)[:, None], 2 * grid.coordinates(places) - (SIZE - 1), 0)


def compute(table: Table) -> Table:
    def located(found: Array) -> Array:
        places = grid.place_of(found)
        return np.column_stack([places != grid.NOWHERE, grid.offsets(table, places)]).astype(np.int8)

    def all_located(things: tuple[Thing, ...]) -> Array:
        return np.hstack([located(grid.matching(table, t, c)) for t in things for c in range(len(COLOURS))])

    offset = grid.offsets(table, table["target"])
    views = {
        "position": _position(table["cell"]),
        "row_and_column": grid.one_hot(grid.coordinates(table["cell"]) - 1, FLOOR),
        "target_position": _position(table["target"]),
        "target_row_and_column": grid.one_hot(grid.coordinates(table["target"]) - 1, FLOOR),
        "target_offset": offset,
        "target_offset_steps": grid.one_hot(offset + FLOOR - 1, 2 * FLOOR - 1),
        "target_side": grid.one_hot(np.sign(offset) + 1, 3),
        "target_range": abs(offset),
        "token_offset": located(grid.own_token(table)),
        "x_offset": located(grid.mission_object(table, "x")),
        "y_offset": located(grid.mission_object(table, "y")),
        "all_token_offsets": all_located((Thing.TOKEN,)),
        "all_object_offsets": all_located(OBJECTS),
    }
    return {name: values.astype(np.int8) for name, values in views.items()}
