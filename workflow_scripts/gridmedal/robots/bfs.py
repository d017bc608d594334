"""Find walking distances by breadth-first search, in all rooms at once. A set of cells is one 64-bit word a room.

To check a change: `pytest tests/robots/test_tables.py`, then `gridmedal compare robots --seeds 3`.
"""

import numpy as np

from gridmedal.robots.table import Array
from gridmedal.robots.world import SIZE

UNREACHABLE = 30


def as_bits(cells: Array) -> Array:
    """Booleans (rows, 64) to words (rows,)."""
    return np.packbits(cells, axis=1, bitorder="little").view("<u8")[:, 0]


def contains(bits: Array, places: Array) -> Array:
    """Whether each row's set holds each of its places (rows, k)."""
    return (bits[:, None] >> places.astype(np.uint64)) & 1 == 1


def neighbours(bits: Array) -> Array:
    """A bit that wraps around a row's end lands in the wall, which is never free."""
    return bits << 1 | bits >> 1 | bits << SIZE | bits >> SIZE


def distances(free: Array, goal: Array, places: Array) -> Array:
    """Steps through `free` from each of `places` (rows, k) to the nearest cell of `goal`."""
    found = np.full(places.shape, UNREACHABLE, np.int8)
    rows, frontier, unseen = np.arange(len(free)), goal & free, free
    for steps in range(UNREACHABLE):
        alive = frontier != 0
        rows, frontier, unseen = rows[alive], frontier[alive], unseen[alive]
        found[rows] = np.where(contains(frontier, places[rows]), steps, found[rows])
        unseen = unseen & ~frontier
        frontier = neighbours(frontier) & unseen
    return found
