"""From each cell's chance to the cells that are pet."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage


def pet_cells(chances: NDArray[np.float32], threshold: float, speck: float) -> NDArray[np.bool_]:
    """The cells (128, 128) above `threshold`, less the islands smaller than the share `speck` of the largest."""
    islands, _ = ndimage.label(chances > threshold)
    sizes = np.bincount(islands.ravel())
    return (islands > 0) & (sizes >= speck * sizes[1:].max(initial=0))[islands]
