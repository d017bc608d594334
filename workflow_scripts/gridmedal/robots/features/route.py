"""Compute features of the plan: the sub-goal, the shortest way there, and the sub-goal after it.

To check a change: `gridmedal compare robots --seeds 3`. `api.table()` opens the result.
"""

import numpy as np

from gridmedal.robots import grid
from gridmedal.robots.bfs import UNREACHABLE
from gridmedal.robots.shortest import shortest_actions
from gridmedal.robots.table import Table
from gridmedal.robots.world import MOVES, SIZE, Subgoal


def compute(table: Table) -> Table:
    subgoal, distance = table["subgoal"], table["distance"]
    x, y = (grid.place_of(grid.mission_object(table, which)) for which in "xy")
    following = np.select([subgoal == Subgoal.TOKEN, subgoal == Subgoal.PICK_FOR_PUT], [x, y], grid.NOWHERE)
    views = {
        "direction": grid.one_hot(table["direction"], len(MOVES)),
        "subgoal": grid.one_hot(subgoal, len(Subgoal)),
        "faces_aim": table["faces_aim"][:, None],
        "shortest_actions": shortest_actions(table),
        "distance": np.column_stack([np.minimum(distance, SIZE), distance == 0, distance == UNREACHABLE]),
        "distance_change": np.sign(table["distance_after"] - distance[:, None]),
        "faces_aim_after": table["faces_aim_after"],
        "next_offset": grid.offsets(table, following),
    }
    return {name: values.astype(np.int8) for name, values in views.items()}
