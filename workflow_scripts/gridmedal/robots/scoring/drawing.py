"""Describe one snapshot for drawing: its things, its BFS path, and a picture in text."""

from typing import Any

import numpy as np

from gridmedal.robots import bfs
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import COLOURS, PORTABLE, SIZE, STEPS, Action, Subgoal, Thing

ACTION_NAMES = [action.name.lower().replace("_", " ") for action in Action]
SUBGOAL_NAMES = [subgoal.name.lower().replace("_", "-") for subgoal in Subgoal]
COLOUR_LETTERS = "rgbpye"
LEGEND = "K key, O ball, B box, T token; r red, g green, b blue, p purple, y yellow, e grey; [ ] target; * path"


def bfs_path(table: Table, row: int) -> list[int]:
    """The cells of one shortest walk, from the robot's own. Just that one if there is no way."""
    free = bfs.as_bits(np.isin(table["things"][row : row + 1], (Thing.EMPTY, Thing.ROBOT)))
    steps = bfs.distances(free, bfs.neighbours(table["aim"][row : row + 1]), np.arange(SIZE * SIZE)[None])[0]
    path = [int(table["cell"][row])]
    while 0 < steps[path[-1]] < bfs.UNREACHABLE:
        path.append(min((path[-1] + step for step in STEPS), key=lambda cell: steps[cell]))
    return path


def scene(table: Table, row: int, chances: Array | None) -> dict[str, Any]:
    things, colours = table["things"][row], table["colours"][row]
    held = Thing(table["held_thing"][row]).name.lower() if table["holds"][row] else None
    return {
        "robot": int(table["robot"][row]),
        "mission": " ".join(table["mission"][row].split()),
        "subgoal": SUBGOAL_NAMES[table["subgoal"][row]],
        "holds": held and f"{COLOURS[table['held_colour'][row]]} {held}",
        "direction": int(table["direction"][row]),
        "target": int(table["target"][row]),
        "path": bfs_path(table, row),
        "reachable": bool(table["distance"][row] < bfs.UNREACHABLE),
        "walls": np.flatnonzero(things == Thing.WALL).tolist(),
        "things": {
            int(cell): (Thing(things[cell]).name.lower(), int(colours[cell]))
            for cell in np.flatnonzero(np.isin(things, PORTABLE))
        },
        "chances": {} if chances is None else dict(zip(ACTION_NAMES, chances.tolist(), strict=True)),
    }


def as_text(shown: dict[str, Any]) -> str:
    letters = {"key": "K", "ball": "O", "box": "B", "token": "T"}
    cells = dict.fromkeys(shown["walls"], "##") | dict.fromkeys(shown["path"], " *")
    cells |= {cell: letters[thing] + COLOUR_LETTERS[colour] for cell, (thing, colour) in shown["things"].items()}
    cells[shown["path"][0]] = "R" + "^v<>"[shown["direction"]]
    framed = [("[{}]" if n == shown["target"] else " {} ").format(cells.get(n, " .")) for n in range(SIZE * SIZE)]
    notes = [f"{name:8}{chance:5.0%} {'#' * round(20 * chance)}" for name, chance in shown["chances"].items()]
    lines = [f"{''.join(framed[SIZE * row :][:SIZE])}  {note}".rstrip() for row, note in enumerate(["", *notes, ""])]
    state = f"sub-goal: {shown['subgoal']}" + (f", carrying the {shown['holds']}" if shown["holds"] else "")
    return "\n".join([f"robot {shown['robot']}: {shown['mission']} ({state})", *lines])
