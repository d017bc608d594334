"""The contest's metric: 2|P∩M| / (|P|+|M|) in pixels, and 1 where both are empty."""

import numpy as np
from numpy.typing import NDArray

from gridmedal.cuties.geometry import CELL
from gridmedal.cuties.scoring.counts import Count


def _dice(both: float, predicted: float, true: float) -> float:
    return float(2 * both / (predicted + true)) if predicted + true else 1.0


def pixel_dice(predicted: NDArray[np.bool_], true: NDArray[np.bool_]) -> float:
    return _dice(*(int(np.count_nonzero(mask)) for mask in (predicted & true, predicted, true)))


def ink_rule_dice(pet: NDArray[np.bool_], counts: NDArray[np.uint8]) -> float:
    """`pixel_dice` of the ink of the cells `pet` (128, 128), from the cell counts (128, 128, 3) alone."""
    chosen = counts[pet].sum(axis=0)
    return _dice(chosen[Count.INK_IN_MASK], chosen[Count.INK], counts[..., Count.MASK].sum())


def full_block_dice(pet: NDArray[np.bool_], counts: NDArray[np.uint8]) -> float:
    """The same if all 100 pixels of each chosen cell are submitted."""
    return _dice(counts[pet][:, Count.MASK].sum(), int(pet.sum()) * CELL**2, counts[..., Count.MASK].sum())
