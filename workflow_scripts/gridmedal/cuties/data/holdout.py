"""Which rows of `train.csv` are held out."""

import numpy as np
from numpy.typing import NDArray

from gridmedal.errors import UserError

SIZE = 400


def holdout_rows(count: int) -> NDArray[np.int64]:
    """The published draw, sorted: 400 rows, or a fifth of fewer than 2,000."""
    if count < 2:
        raise UserError("train.csv lists one image, which leaves none to hold out. List at least two.")
    return np.sort(np.random.RandomState(0).choice(count, min(SIZE, max(1, count // 5)), replace=False))
