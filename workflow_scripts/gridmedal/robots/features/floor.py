"""Compute planes of the 36 floor cells, in the room's own frame.

To check a change: `gridmedal compare robots --seeds 3`. `api.table()` opens the result.
"""

import numpy as np

from gridmedal.robots import grid
from gridmedal.robots.table import Table
from gridmedal.robots.world import COLOURS, OBJECTS, PORTABLE, SIZE, Thing

FLOOR = np.arange(SIZE * SIZE).reshape(SIZE, SIZE)[1:-1, 1:-1].ravel()


def compute(table: Table) -> Table:
    things, colours = table["things"][:, FLOOR], table["colours"][:, FLOOR]
    portable = np.isin(things, PORTABLE)
    return {
        "occupancy": portable | (things == Thing.WALL),
        "robot_plane": things == Thing.ROBOT,
        "target_plane": table["target"][:, None] == FLOOR,
        "object_plane": np.isin(things, OBJECTS),
        "token_plane": things == Thing.TOKEN,
        "type_planes": np.hstack([things == thing for thing in PORTABLE]),
        "colour_planes": grid.one_hot(np.where(portable, colours, len(COLOURS)), len(COLOURS)),
        "raw_things": things,
        "raw_colours": colours,
    }
