"""The rules of the room, and a shortest-path expert, for many rooms at once."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

EMPTY, WALL, KEY, ROBOT, TOKEN = 1, 2, 5, 10, 11
PICK_UP, DROP = 4, 5
GO, PICK, PUT = range(3)
GET_TOKEN, REACH, FETCH, FETCH_TO_PUT, LAND = range(5)
STEP = np.array([-8, 8, -1, 1])
FLOOR = np.arange(64).reshape(8, 8)[1:7, 1:7].ravel()
FAR = 99


def beside(cells: Array) -> Array:
    return np.any([np.roll(cells, step, axis=1) for step in STEP], axis=0)


@dataclass
class Rooms:
    """A thing is coded as type × 10 + colour. `cells` is (n, 64) and leaves the robot out; the rest is (n,)."""

    cells: Array
    robot: Array
    place: Array
    direction: Array
    phrasing: Array
    x: Array
    y: Array
    held: Array

    @classmethod
    def new(cls, robot: int, count: int, random: np.random.RandomState) -> Self:
        """Eight distinct objects, a token of each colour and the robot, on distinct cells."""
        spots = FLOOR[random.rand(count, len(FLOOR)).argsort(axis=1)]
        kind, colour = np.divmod(random.rand(count, 18).argsort(axis=1)[:, :8], 6)
        objects = ((KEY + kind) * 10 + colour).astype(np.uint8)
        cells = np.full((count, 64), WALL * 10, np.uint8)
        cells[:, FLOOR] = EMPTY * 10
        np.put_along_axis(cells, spots[:, :8], objects, axis=1)
        np.put_along_axis(cells, spots[:, 8:14], TOKEN * 10 + np.arange(6), axis=1)
        direction, phrasing = random.randint(4, size=count), random.randint(12, size=count)
        nothing = np.zeros(count, np.uint8)
        return cls(
            cells, np.full(count, robot), spots[:, 14], direction, phrasing, objects[:, 0], objects[:, 1], nothing
        )

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def goal(self) -> tuple[Array, Array]:
        """The sub-goal, and the cell of its target."""
        token, family = TOKEN * 10 + self.robot, self.phrasing // 4
        stages = [(self.cells == token[:, None]).any(axis=1), family == GO, family == PICK, self.held != self.x]
        goal = np.select(stages, [GET_TOKEN, REACH, FETCH, FETCH_TO_PUT], LAND)
        sought = np.select([goal == GET_TOKEN, goal == LAND], [token, self.y], self.x)
        return goal, (self.cells == sought[:, None]).argmax(axis=1)

    def best_actions(self) -> Array:
        """(n, 6): the expert's equally good actions. None where the target is walled off, or a `go` is done."""
        goal, target = self.goal()
        rows, free = np.arange(len(self))[:, None], self.cells == EMPTY * 10
        aim = target[:, None] == np.arange(64)
        aim = np.where((goal == LAND)[:, None], beside(aim) & free, aim)
        steps = np.full(free.shape, FAR, np.uint8)
        wave, count = beside(aim) & free, 0
        while wave.any():
            steps[wave] = count
            wave, count = beside(wave) & free & (steps == FAR), count + 1
        here, around = self.place[:, None], self.place[:, None] + STEP
        after = np.where(free[rows, around], around, here)
        arrived = steps[rows, here] == 0
        moves = np.where(arrived, aim[rows, after + STEP], steps[rows, after] < steps[rows, here])
        # A landing cell is free, so turning toward it steps onto it. Then any step away is a way to turn round.
        moves |= arrived & ~moves.any(axis=1, keepdims=True) & free[rows, around]
        faces = aim[rows[:, 0], self.place + STEP[self.direction]]
        takes = np.isin(goal, (GET_TOKEN, FETCH, FETCH_TO_PUT))
        return np.column_stack([moves & ~faces[:, None], faces & takes, faces & (goal == LAND)])

    def has_arrived(self) -> Array:
        """Where a `go` mission is done: the robot faces its object."""
        goal, target = self.goal()
        return (goal == REACH) & (self.place + STEP[self.direction] == target)

    def legal_actions(self) -> Array:
        return np.column_stack([np.ones((len(self), 4), bool), self.held == 0, self.held != 0])

    def act(self, actions: Array) -> Array:
        """Take one expert action in each room, in place. Returns where that ended the mission."""
        rows, goal = np.arange(len(self)), self.goal()[0]
        self.direction = np.where(actions < PICK_UP, actions, self.direction)
        front = self.place + STEP[self.direction]
        ahead, takes, drops = self.cells[rows, front], actions == PICK_UP, actions == DROP
        self.place = np.where((actions < PICK_UP) & (ahead == EMPTY * 10), front, self.place)
        self.cells[rows, front] = np.where(takes, EMPTY * 10, np.where(drops, self.held, ahead))
        self.held = np.where(takes & (goal != GET_TOKEN), ahead, np.where(drops, 0, self.held))
        return drops | takes & (goal == FETCH)
