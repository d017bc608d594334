"""Deal whole groups of rows into folds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridmedal.errors import UserError


def in_fold(strata: NDArray[Any], groups: NDArray[Any], fold: tuple[int, int]) -> NDArray[np.bool_]:
    """The rows of fold `fold[0]`, from 1, of `fold[1]`. Each stratum's groups are dealt in a fixed order."""
    random, held = np.random.RandomState(0), np.zeros(len(groups), bool)
    for stratum in np.unique(strata):
        held |= np.isin(groups, random.permutation(np.unique(groups[strata == stratum]))[fold[0] - 1 :: fold[1]])
    if held.all() or not held.any():
        raise UserError(f"There are too few different images or rooms for {fold[1]} folds. Ask for fewer.")
    return held
