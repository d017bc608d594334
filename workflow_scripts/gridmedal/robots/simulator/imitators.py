"""Robots that are under-trained imitations of the expert, each with its own senses and depth."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from torch import nn

from gridmedal.robots.simulator.episodes import draw
from gridmedal.robots.simulator.rooms import EMPTY, FLOOR, KEY, TOKEN, Array, Rooms

LESSONS, STEPS, RATE, WIDTH = 1000, 60, 0.01, 64


def _whereabouts(rooms: Rooms) -> Array:
    goal, target = rooms.goal()
    here, there = np.column_stack(np.divmod(rooms.place, 8)), np.column_stack(np.divmod(target, 8))
    return np.hstack([here / 7, there / 7, (there - here) / 2.5, np.eye(4)[rooms.direction], np.eye(5)[goal]])


def _surroundings(rooms: Rooms) -> Array:
    blocked = np.pad(rooms.cells.reshape(-1, 8, 8) != EMPTY * 10, ((0, 0), (1, 1), (1, 1)), constant_values=True)
    windows = np.lib.stride_tricks.sliding_window_view(blocked, (5, 5), axis=(1, 2))
    return windows[np.arange(len(rooms)), rooms.place // 8 - 1, rooms.place % 8 - 1].reshape(-1, 25)


SENSES: dict[str, Callable[[Rooms], Array]] = {
    "occupied cells": lambda rooms: rooms.cells[:, FLOOR] != EMPTY * 10,
    "a 5×5 window": _surroundings,
    "types of thing": lambda rooms: np.hstack(
        [rooms.cells[:, FLOOR] // 10 == t for t in (*range(KEY, KEY + 3), TOKEN)]
    ),
    "raw ids": lambda rooms: np.hstack([rooms.cells[:, FLOOR] // 10 / 11, rooms.cells[:, FLOOR] % 10 / 5]),
}


class Imitator:
    def __init__(self, robot: int, random: np.random.RandomState) -> None:
        self.sense = list(SENSES)[random.randint(len(SENSES))]
        depth = random.randint(1, 3)
        self.description = f"sees its whereabouts and {self.sense}; hidden layers: {depth}"
        rooms, actions = draw(robot, LESSONS, 1, random)
        inputs = self._inputs(rooms)
        torch.manual_seed(random.randint(2**31))
        hidden = [(nn.Linear(*pair), nn.ReLU()) for pair in pairwise([inputs.shape[1], *[WIDTH] * depth])]
        self.net = nn.Sequential(*(layer for pair in hidden for layer in pair), nn.Linear(WIDTH, 6)).double()
        optimiser = torch.optim.Adam(self.net.parameters(), RATE)
        for _ in range(STEPS):
            optimiser.zero_grad()
            nn.functional.cross_entropy(self.net(inputs), torch.from_numpy(actions)).backward()
            optimiser.step()

    def _inputs(self, rooms: Rooms) -> torch.Tensor:
        return torch.from_numpy(np.hstack([_whereabouts(rooms), SENSES[self.sense](rooms)]))

    @torch.no_grad()
    def chances(self, rooms: Rooms) -> Array:
        """(n, 6), all on its best legal action."""
        scores = np.where(rooms.legal_actions(), self.net(self._inputs(rooms)).numpy(), -np.inf)
        return np.eye(6)[scores.argmax(axis=1)]
