"""Compute the published recipe's 37 features.

To check a change: `gridmedal compare robots --seeds 3`. `api.table()` opens the result.
"""

import numpy as np

from gridmedal.robots import grid
from gridmedal.robots.table import Table
from gridmedal.robots.world import MOVES, OBJECTS, STEPS, Subgoal, Thing

CELL_CLASSES = ((Thing.EMPTY,), (Thing.WALL,), OBJECTS, (Thing.ROBOT,), (Thing.TOKEN,))
_CLASS_OF = np.array([next((n for n, kinds in enumerate(CELL_CLASSES) if code in kinds), 0) for code in range(12)])


def compute(table: Table) -> Table:
    found = table["target"] != grid.NOWHERE
    down, right = grid.offsets(table, table["target"]).T
    front = table["cell"] + np.take(STEPS, table["direction"])
    features = {
        "robot": table["robot"],
        "subgoal": table["subgoal"],
        "direction": table["direction"],
        "family": table["family"],
        "carrying": np.where(table["held_thing"] == Thing.TOKEN, 2, table["holds"]),
        "target_found": found,
        "front_class": _CLASS_OF[grid.at(table["things"], front)],
        "row_offset": down,
        "column_offset": right,
        "manhattan": np.where(found, abs(down) + abs(right), -1),
        "faces_target": front == table["target"],
        "faces_landing": table["faces_aim"] & (table["subgoal"] == Subgoal.DROP),
        "distance": table["distance"],
    }
    for move, toward in zip(MOVES, (down < 0, down > 0, right < 0, right > 0), strict=True):
        name, beside = move.name.lower(), table["cell"] + STEPS[move]
        features |= {
            f"{name}_class": _CLASS_OF[grid.at(table["things"], beside)],
            f"{name}_is_target": beside == table["target"],
            f"{name}_distance": table["distance_after"][:, move],
            f"{name}_change": table["distance_after"][:, move] - table["distance"],
            f"{name}_faces": table["faces_aim_after"][:, move],
            f"{name}_toward": toward,
        }
    return {name: values.astype(np.int8) for name, values in features.items()}
