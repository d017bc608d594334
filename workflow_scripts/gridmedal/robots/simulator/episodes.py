"""Draw snapshots from the expert's episodes."""

import numpy as np

from gridmedal.robots.simulator.rooms import PICK_UP, Array, Rooms

MAX_STEPS = 48
ACTING_WEIGHT = 1.7
"""How much more often a pick-up or a drop is drawn than a move."""
EPISODES_AT_ONCE = 4000


def _played(rooms: Rooms, random: np.random.RandomState) -> tuple[Rooms, Array, Array]:
    """Every moment of each episode that ends in success, with the expert's action and the room's number."""
    moments: list[Rooms] = []
    actions, episodes = [], []
    numbers, solved = np.arange(len(rooms)), np.zeros(len(rooms), bool)
    while len(rooms) and len(moments) < MAX_STEPS:
        best = rooms.best_actions()
        going = np.flatnonzero(best.any(axis=1))
        solved[numbers[rooms.has_arrived()]] = True
        moments.append(rooms[going])
        actions.append((best * random.rand(*best.shape))[going].argmax(axis=1))
        episodes.append(numbers[going])
        rooms = rooms[going]
        unfinished = ~rooms.act(actions[-1])
        solved[episodes[-1][~unfinished]] = True
        rooms, numbers = rooms[unfinished], episodes[-1][unfinished]
    kept = solved[np.concatenate(episodes)]
    return Rooms.joined(moments)[kept], np.concatenate(actions)[kept], np.concatenate(episodes)[kept]


def draw(robot: int, count: int, per_episode: int, random: np.random.RandomState) -> tuple[Rooms, Array]:
    """`count` snapshots and the expert's actions, up to `per_episode` of them from one episode."""
    parts, labels, missing = [], [], count
    while missing:
        fresh = Rooms.new(robot, min(missing + 20, EPISODES_AT_ONCE), random)
        moments, actions, episodes = _played(fresh, random)
        # The earliest of exponential clocks are a weighted draw without replacement.
        clocks = random.exponential(size=len(actions)) / np.where(actions >= PICK_UP, ACTING_WEIGHT, 1)
        order = np.lexsort((clocks, episodes))
        rank = np.arange(len(order)) - np.searchsorted(episodes[order], episodes[order])
        chosen = order[rank < per_episode][:missing]
        parts.append(moments[chosen])
        labels.append(actions[chosen])
        missing -= len(chosen)
    return Rooms.joined(parts), np.concatenate(labels)
