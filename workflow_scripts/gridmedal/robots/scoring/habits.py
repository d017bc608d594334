"""Statistics of how robots act, from snapshots with their sub-goals and labels."""

import numpy as np

from gridmedal.robots import grid
from gridmedal.robots.shortest import shortest_actions
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import MOVES, OBJECTS, STEPS, Action, Subgoal, Thing

CELL_KINDS = ((Thing.EMPTY,), (Thing.WALL,), OBJECTS, (Thing.TOKEN,))


def percent(flags: Array) -> str:
    return f"{100 * flags.mean():.0f} %" if len(flags) else "–"


def is_move(table: Table) -> Array:
    return table["label"] < len(MOVES)


def acted_on(table: Table) -> Array:
    """The thing that a move heads into, or that a pick-up or drop faces."""
    heading = np.where(is_move(table), table["label"], table["direction"])
    return grid.at(table["things"], table["cell"] + np.take(STEPS, heading))


def token_phase(table: Table) -> list[Array]:
    """Where one move is shortest: whether the robot took it, a perpendicular one, picked up, or went the other way."""
    shortest = shortest_actions(table)
    rows = (table["subgoal"] == Subgoal.TOKEN) & (shortest.sum(axis=1) == 1) & shortest[:, : len(MOVES)].any(axis=1)
    best, label = shortest[rows].argmax(axis=1), table["label"][rows]
    across = (label < len(MOVES)) & (label // 2 != best // 2)
    return [label == best, across, label == Action.PICK_UP, label == best ^ 1]


def at_own_token(table: Table) -> Array:
    """For each row that faces the robot's own token: whether it is picked up."""
    return table["label"][(table["subgoal"] == Subgoal.TOKEN) & table["faces_aim"]] == Action.PICK_UP


def habits(table: Table) -> dict[str, str]:
    label, moves, thing = table["label"], is_move(table), acted_on(table)
    shortest = shortest_actions(table)
    favourite = Action(int(np.bincount(label[moves], minlength=1).argmax()))
    return {
        "takes a shortest action": percent(shortest[np.arange(len(label)), label][shortest.any(axis=1)]),
        "keeps straight": percent((label == table["direction"])[moves]),
        "favourite move": f"{favourite.name.lower()}, {percent(label[moves] == favourite)}",
        "picks up its token when facing it": percent(at_own_token(table)),
        "picks up nothing": percent(np.isin(thing, (Thing.EMPTY, Thing.WALL))[label == Action.PICK_UP]),
    }
