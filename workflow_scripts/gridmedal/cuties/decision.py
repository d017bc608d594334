"""Decide which cells are pet, from each cell's probability.

To check a change: `gridmedal compare cuties`. It trains nothing again.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage


def pet_cells(probabilities: NDArray[np.float32], threshold: float, speck: float) -> NDArray[np.bool_]:
    """Choose the cells (128, 128) above `threshold`. Drop islands smaller than the share `speck` of the largest."""
    islands, _ = ndimage.label(probabilities > threshold)
    sizes = np.bincount(islands.ravel())
    largest = sizes[1:].max(initial=0)  # Island 0 is the background.
    is_large_enough = sizes >= speck * largest
    return (islands > 0) & is_large_enough[islands]
