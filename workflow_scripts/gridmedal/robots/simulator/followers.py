"""Robots that follow the shortest path, with their own tie-breaks, turning habits and noise."""

import numpy as np

from gridmedal.robots.simulator.rooms import STEP, Array, Rooms

HABITS = ("keeps straight", "turns", "ignores its heading")
NOISE = (0.05, 0.35)


class Follower:
    def __init__(self, robot: int, random: np.random.RandomState) -> None:
        self.liking = np.append(random.permutation(len(STEP)), [0, 0])
        self.habit = (robot + random.randint(len(HABITS))) % len(HABITS)
        self.noise = random.uniform(*NOISE)
        order = np.argsort(-self.liking[: len(STEP)]).tolist()
        self.description = f"{HABITS[self.habit]}; breaks ties in the order {order}; noise {self.noise:.2f}"

    def chances(self, rooms: Rooms) -> Array:
        """(n, 6): its favourite among the best actions, or with the chance `noise` any legal one."""
        straight = np.eye(6)[rooms.direction] * (10, -10, 0)[self.habit]
        favourite = np.where(rooms.best_actions(), self.liking + straight, -np.inf).argmax(axis=1)
        legal = rooms.legal_actions()
        return (1 - self.noise) * np.eye(6)[favourite] + self.noise * legal / legal.sum(axis=1)[:, None]
