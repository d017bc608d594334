"""Work out what each robot is after now, and how far away that is.

To check a change: `gridmedal compare robots --seeds 3`. `gridmedal errors robots` draws rooms with their sub-goals.
"""

import numpy as np

from gridmedal.robots import bfs, grid
from gridmedal.robots.table import Table
from gridmedal.robots.world import STEPS, Family, Subgoal, Thing


def compute(table: Table) -> Table:
    """Add these columns to the table:

    - `subgoal`, and `target`: the cell of the thing that it is about.
    - `aim`: the cells to face, as bits. That is the target, or for a drop the free cells beside it.
    - `faces_aim` and `distance`: whether the robot faces one of those, and how many steps it is from standing by one.
    - `faces_aim_after` and `distance_after`, (rows, 4): the same after each of the four moves.
    """
    token = grid.own_token(table)
    family = table["family"]
    subgoal = np.select(
        [token.any(axis=1), family == Family.GO, family == Family.PICK, ~grid.holds_x(table)],
        [Subgoal.TOKEN, Subgoal.REACH, Subgoal.PICK, Subgoal.PICK_FOR_PUT],
        Subgoal.DROP,
    ).astype(np.uint8)
    dropping = subgoal == Subgoal.DROP
    mission_target = np.where(dropping[:, None], grid.mission_object(table, "y"), grid.mission_object(table, "x"))
    target = np.where((subgoal == Subgoal.TOKEN)[:, None], token, mission_target)

    free = bfs.as_bits((table["things"] == Thing.EMPTY) | (table["things"] == Thing.ROBOT))
    aim = np.where(dropping, bfs.neighbours(bfs.as_bits(target)) & free, bfs.as_bits(target))
    here = table["cell"][:, None]
    after = np.where(bfs.contains(free, here + STEPS), here + STEPS, here)
    distances = bfs.distances(free, bfs.neighbours(aim), np.hstack([here, after]))
    return {
        "subgoal": subgoal,
        "target": grid.place_of(target),
        "aim": aim,
        "faces_aim": bfs.contains(aim, here + np.take(STEPS, table["direction"])[:, None])[:, 0],
        "faces_aim_after": bfs.contains(aim, after + STEPS),
        "distance": distances[:, 0].copy(),
        "distance_after": distances[:, 1:].copy(),
    }
