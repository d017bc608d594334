"""Compute the published 26 planes: ten maps (rows, 64), and sixteen constants that the net spreads over the grid.

To check a change: `gridmedal compare robots --seeds 3`. `api.table()` opens the result.
"""

import numpy as np

from gridmedal.robots import grid
from gridmedal.robots.table import Table
from gridmedal.robots.world import MOVES, ROBOTS, Family, Thing


def compute(table: Table) -> Table:
    maps = [table["things"] == thing.value for thing in Thing]
    maps += [grid.own_token(table), grid.mission_object(table, "x"), grid.mission_object(table, "y")]
    carrying = np.select([~table["holds"], grid.holds_x(table)], [0, 1], 2)
    constants = [
        (table["direction"], len(MOVES)),
        (carrying, 3),
        (table["family"], len(Family)),
        (table["robot"], ROBOTS),
    ]
    return {"maps": np.hstack(maps), "constants": np.hstack([grid.one_hot(*constant) for constant in constants])}
