"""Compute features of the mission's words, and of what the robot holds.

To check a change: `gridmedal compare robots --seeds 3`. `api.table()` opens the result.
"""

import numpy as np

from gridmedal.robots import grid
from gridmedal.robots.missions import PHRASINGS
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import COLOURS, PORTABLE, Family

VOCABULARY = sorted({word for phrasing in PHRASINGS for word in phrasing.split()} - {"the", "X", "Y"})
_BAGS = np.array([[word in phrasing.split() for word in VOCABULARY] for phrasing in PHRASINGS])


def _described(table: Table, which: str) -> Array:
    kinds = table[f"{which}_thing"][:, None] == np.array(PORTABLE)
    return np.hstack([kinds, grid.one_hot(table[f"{which}_colour"], len(COLOURS)) & kinds.any(axis=1)[:, None]])


def compute(table: Table) -> Table:
    return {
        "family": grid.one_hot(table["family"], len(Family)),
        "phrasing": _BAGS[table["phrasing"]],
        "x": _described(table, "x"),
        "y": _described(table, "y"),
        "holds": table["holds"][:, None],
        "held": _described(table, "held"),
    }
