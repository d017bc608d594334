"""The actions that lie on a shortest way to the sub-goal."""

import numpy as np

from gridmedal.robots.bfs import UNREACHABLE
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import MOVES, Action, Subgoal


def shortest_actions(table: Table) -> Array:
    """(rows, 6): walk through empty cells, turn to face the target, act. None where there is no way."""
    distance = table["distance"][:, None]
    moves = np.where(distance == 0, table["faces_aim_after"], table["distance_after"] < distance)
    acts = table["faces_aim"] & (table["subgoal"] != Subgoal.REACH)
    actions = np.zeros((len(moves), len(Action)), bool)
    actions[:, : len(MOVES)] = moves & ~acts[:, None] & (distance < UNREACHABLE)
    actions[:, Action.PICK_UP] = acts & (table["subgoal"] != Subgoal.DROP)
    actions[:, Action.DROP] = acts & (table["subgoal"] == Subgoal.DROP)
    return actions
