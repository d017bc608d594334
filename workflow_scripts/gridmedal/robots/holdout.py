"""Draw a holdout of whole groups, stratified by robot."""

import numpy as np

from gridmedal.robots.table import Array


def held_out(robots: Array, groups: Array, share: float, seed: int) -> Array:
    """True for about `share` of each robot's rows. A robot always keeps a group to learn from."""
    random = np.random.RandomState(seed)
    held = np.zeros(len(robots), bool)
    for robot in np.unique(robots):
        names, sizes = np.unique(groups[robots == robot], return_counts=True)
        order = random.permutation(len(names))
        count = np.searchsorted(np.cumsum(sizes[order]), share * sizes.sum()) + 1
        held |= np.isin(groups, names[order[: min(count, len(names) - 1)]])
    return held
