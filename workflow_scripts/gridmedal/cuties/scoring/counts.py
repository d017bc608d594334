"""Count each cell's ink and mask pixels. The targets and the holdout's Dice both come from these counts."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from gridmedal.cuties.geometry import CELL
from gridmedal.cuties.ink import block_sums


class Count(IntEnum):
    """Pixels counted in each cell. They give the exact pixel Dice of any per-cell decision."""

    INK = 0
    INK_IN_MASK = 1
    MASK = 2


def cell_counts(ink: NDArray[np.bool_], mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """(128, 128, 3), indexed by `Count`."""
    layers = (ink, ink & mask, mask)
    return np.stack([block_sums(layer.view(np.uint8), [(0, CELL)], np.uint8)[0] for layer in layers], axis=-1)


def cell_targets(counts: NDArray[np.uint8]) -> NDArray[np.float16]:
    """The share of each cell's ink that is in the mask; 0 without ink."""
    return (counts[..., Count.INK_IN_MASK] / np.maximum(counts[..., Count.INK], 1)).astype(np.float16)
