"""Compute the 13 glyph features of each cell: the ink in its 3×3 sub-blocks, its colour, and all its ink.

`channels.py` names them, in this order. Name a new channel there too.

To check a change: `gridmedal compare cuties --seeds 3`. `api.features()` opens the result.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gridmedal.cuties.geometry import CELL
from gridmedal.cuties.ink import block_sums, brightest

SUB_BLOCKS = tuple(pairwise((0, 3, 7, 10)))


def glyph_features(pixels: NDArray[np.uint8], ink: NDArray[np.bool_], ink_colour: str = "mean") -> NDArray[np.uint8]:
    """Compute (128, 128, 13) from a render (1280, 1280, 3 or more) and its ink (1280, 1280). Values are truncated."""
    counts = block_sums(ink.view(np.uint8), SUB_BLOCKS, np.uint8).astype(np.uint16)
    areas = [(bottom - top) * (right - left) for top, bottom in SUB_BLOCKS for left, right in SUB_BLOCKS]
    shares = [count * 255 // area for count, area in zip(counts, areas, strict=True)]
    total = counts.sum(axis=0, dtype=np.uint16)
    if ink_colour == "brightest":
        colours = brightest(pixels)
    else:
        # Black adds nothing, so the sum over the cell is the sum over its ink.
        colours = block_sums(pixels, [(0, CELL)], np.uint16)[0, ..., :3] // np.maximum(total, 1)[..., None]
    return np.dstack([*shares, colours, total * 255 // CELL**2]).astype(np.uint8)
