"""Look-ups in the 64 cells of every snapshot at once."""

import numpy as np

from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import SIZE, Thing

NOWHERE = -1


def at(cells: Array, places: Array) -> Array:
    """The entry of `cells` (rows, 64) at each row's place or places, (rows,) or (rows, k)."""
    return np.take_along_axis(cells, places.reshape(len(places), -1), axis=1).reshape(places.shape)


def matching(table: Table, thing: Array | int, colour: Array | int) -> Array:
    """(rows, 64), true where that thing of that colour lies."""
    return (table["things"] == np.reshape(thing, (-1, 1))) & (table["colours"] == np.reshape(colour, (-1, 1)))


def place_of(found: Array) -> Array:
    return np.where(found.any(axis=1), found.argmax(axis=1), NOWHERE)


def own_token(table: Table) -> Array:
    return matching(table, Thing.TOKEN, table["robot"])


def mission_object(table: Table, which: str) -> Array:
    """Where the mission's object "x" or "y" lies."""
    return matching(table, table[f"{which}_thing"], table[f"{which}_colour"])


def holds_x(table: Table) -> Array:
    return (table["held_thing"] == table["x_thing"]) & (table["held_colour"] == table["x_colour"])


def coordinates(places: Array) -> Array:
    """Row and column on a new last axis."""
    return np.stack(np.divmod(places, SIZE), axis=-1)


def offsets(table: Table, places: Array) -> Array:
    """(rows, 2) from the robot to a place; 0 if it is `NOWHERE`."""
    return np.where((places != NOWHERE)[:, None], coordinates(places) - coordinates(table["cell"]), 0)


def one_hot(values: Array, count: int) -> Array:
    """(rows,) or (rows, k) to (rows, k × count). Values outside the range set nothing."""
    hot: Array = values[..., None] == np.arange(count)
    return hot.reshape(len(values), -1)
