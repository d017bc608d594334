"""Find a render's ink, sum it over each cell, and apply the ink rule."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from gridmedal.cuties.geometry import CELL, CELLS, PIXELS

Sum = TypeVar("Sum", np.uint8, np.uint16)


def ink_of(pixels: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """The pixels that are not black, from a contiguous RGBX array (1280, 1280, 4)."""
    return (pixels.view("<u4")[..., 0] & 0xFFFFFF) != 0


def block_sums(values: NDArray[np.uint8], spans: Sequence[tuple[int, int]], dtype: type[Sum]) -> NDArray[Sum]:
    """Sum (1280, 1280, ...) over each cell's blocks `spans` × `spans`, to (blocks, 128, 128, ...).

    Whole pixel rows are added first: that runs over contiguous memory, and leaves little for the strided part.
    """
    rows = values.reshape(CELLS, CELL, -1)
    sums = []
    for top, bottom in spans:
        band = rows[:, top:bottom].sum(axis=1, dtype=dtype).reshape(CELLS, CELLS, CELL, *values.shape[2:])
        columns = np.ascontiguousarray(np.moveaxis(band, 2, 0))
        sums += [columns[left:right].sum(axis=0, dtype=dtype) for left, right in spans]
    return np.stack(sums)


def brightest(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Find each cell's largest red, green and blue, (128, 128, 3), in a render (1280, 1280, 3 or more)."""
    rows = pixels.reshape(CELLS, CELL, -1).max(axis=1).reshape(CELLS, CELLS, CELL, -1)
    return np.ascontiguousarray(np.moveaxis(rows, 2, 0)).max(axis=0)[..., :3]


def ink_rule(pet: NDArray[np.bool_], ink: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The pixel mask of a per-cell decision (128, 128): the ink of the chosen cells."""
    return (ink.reshape(CELLS, CELL, PIXELS) & pet.repeat(CELL, axis=1)[:, None]).reshape(PIXELS, PIXELS)
