"""The 37 features and 26 planes, one snapshot at a time in plain Python: the baseline, and the tests' oracle."""

import re
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

Place = tuple[int, int]
Snapshot = dict[str, Any]

COLOURS = ["red", "green", "blue", "purple", "yellow", "grey"]
OBJECTS = {"key": 5, "ball": 6, "box": 7}
CLASSES = {1: 0, 2: 1, 5: 2, 6: 2, 7: 2, 10: 3, 11: 4}
MOVES = [(-1, 0), (1, 0), (0, -1), (0, 1)]
PLACES = [(row, column) for row in range(8) for column in range(8)]


def _mission(snapshot: Snapshot) -> tuple[int, list[int], list[int] | None]:
    named = [[OBJECTS[o], COLOURS.index(c)] for c, o in re.findall(r"(\w+) (key|ball|box)", snapshot["mission"])]
    if len(named) == 2:
        return 2, named[0], named[1]
    return int(snapshot["mission"].startswith(("pick", "take", "grab", "collect"))), named[0], None


def _step(place: Place, move: int) -> Place:
    return place[0] + MOVES[move][0], place[1] + MOVES[move][1]


def _distances(free: set[Place], aims: set[Place]) -> dict[Place, int]:
    found = {_step(aim, move): 0 for aim in aims for move in range(4) if _step(aim, move) in free}
    queue = deque(found)
    while queue:
        place = queue.popleft()
        for following in (_step(place, move) for move in range(4)):
            if following in free and following not in found:
                found[following] = found[place] + 1
                queue.append(following)
    return found


def features(snapshot: Snapshot) -> list[int]:
    cells = {(row, column): list(snapshot["image"][row][column]) for row, column in PLACES}
    family, x, y = _mission(snapshot)
    held, token = snapshot["carrying"] and list(snapshot["carrying"]), [11, snapshot["robot_id"]]
    subgoal = 0 if token in cells.values() else 4 if family == 2 and held == x else family + 1
    sought = token if subgoal == 0 else y if subgoal == 4 else x
    target = next((place for place, cell in cells.items() if cell == sought), None)
    here = next(place for place, cell in cells.items() if cell[0] == 10)
    free = {place for place, cell in cells.items() if cell[0] in (1, 10)}
    aims = set() if target is None else {_step(target, m) for m in range(4)} & free if subgoal == 4 else {target}
    distances = _distances(free, aims)
    distance, front = distances.get(here, 30), _step(here, snapshot["direction"])
    down, right = (target[0] - here[0], target[1] - here[1]) if target else (0, 0)
    values = [
        snapshot["robot_id"],
        subgoal,
        snapshot["direction"],
        family,
        0 if not held else 2 if held[0] == 11 else 1,
    ]
    values += [target is not None, CLASSES[cells[front][0]], down, right, abs(down) + abs(right) if target else -1]
    values += [front == target, subgoal == 4 and front in aims, distance]
    for move, (row_step, column_step) in enumerate(MOVES):
        beside = _step(here, move)
        after = beside if beside in free else here
        values += [CLASSES[cells[beside][0]], beside == target, distances.get(after, 30)]
        values += [
            distances.get(after, 30) - distance,
            _step(after, move) in aims,
            down * row_step + right * column_step > 0,
        ]
    return [int(value) for value in values]


def planes(snapshot: Snapshot) -> NDArray[np.bool_]:
    family, x, y = _mission(snapshot)
    marked = [[11, snapshot["robot_id"]], x, y]
    result = np.zeros((26, 8, 8), bool)
    for row, column in PLACES:
        cell = list(snapshot["image"][row][column])
        result[list(CLASSES).index(cell[0]), row, column] = True
        for number, thing in enumerate(marked):
            if cell == thing:
                result[7 + number, row, column] = True
    carrying = 0 if not snapshot["carrying"] else 1 if list(snapshot["carrying"]) == x else 2
    result[[10 + snapshot["direction"], 14 + carrying, 17 + family, 20 + snapshot["robot_id"]]] = True
    return result
