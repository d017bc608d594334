"""Turn snapshots into a table of columns."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from gridmedal.robots.table import Table
from gridmedal.robots.world import PORTABLE, SIZE, Thing


def as_table(snapshots: Iterable[Any]) -> Table:
    """`things` and `colours` are (rows, 64), indexed by row × 8 + column; the other columns are (rows,)."""
    images, scalars, missions = bytearray(), bytearray(), []
    for snapshot in snapshots:
        images.extend(chain.from_iterable(chain.from_iterable(snapshot.image)))
        held = snapshot.carrying
        scalars.extend((snapshot.robot_id, snapshot.direction, held is not None, *(held or (0, 0))))
        missions.append(snapshot.mission)
    things, colours = np.frombuffer(images, np.uint8).reshape(len(missions), SIZE * SIZE, 2).transpose(2, 0, 1)
    robot, direction, holds, held_thing, held_colour = np.frombuffer(scalars, np.uint8).reshape(len(missions), -1).T
    return {
        "robot": robot.copy(),
        "direction": direction.copy(),
        "holds": holds.astype(bool),
        "held_thing": held_thing.copy(),
        "held_colour": held_colour.copy(),
        "things": things.copy(),
        "colours": colours * np.isin(things, PORTABLE),  # Empty, wall and robot have no colour.
        "cell": (things == Thing.ROBOT).argmax(axis=1),
        "mission": np.array(missions, dtype=object),
    }
