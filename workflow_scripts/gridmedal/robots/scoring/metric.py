"""The contest's metric: accuracy for each robot, averaged over the robots present, times 100."""

import numpy as np

from gridmedal.common.intervals import mean_interval
from gridmedal.robots.table import Array


def accuracies(right: Array, groups: Array) -> dict[int, float]:
    return {int(group): 100 * float(right[groups == group].mean()) for group in np.unique(groups)}


def score(right: Array, robots: Array) -> float:
    return round(float(np.mean(list(accuracies(right, robots).values()))), 4)


def interval(right: Array, robots: Array, rooms: Array) -> list[float]:
    """95 %, resampling whole rooms within each robot."""
    return [round(100 * bound, 4) for bound in mean_interval(right, robots, rooms)]
