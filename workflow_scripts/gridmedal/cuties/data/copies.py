"""Tell which images are copies of each other: equal, mirrored, or nearly equal. The split and the handout use this."""

import hashlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from gridmedal.cuties.geometry import CELL, CELLS
from gridmedal.cuties.ink import block_sums

ALIKE = 0.95
"""Thumbnails correlate by 0.99 after another size and JPEG, and those of different Oxford photos by 0.92 at most."""
SIDE = 32
ROWS_AT_ONCE = 1024


class Looks(NamedTuple):
    digests: NDArray[np.str_]
    """These find equal images even if they are blank, and so correlate with nothing."""
    thumbnails: NDArray[np.float16]
    """(n, 32, 32, 3)."""

    def take(self, rows: NDArray[np.bool_]) -> "Looks":
        return Looks(self.digests[rows], self.thumbnails[rows])


def describe(pixels: NDArray[np.uint8]) -> tuple[str, NDArray[np.float16]]:
    """Return a render's hash, and its thumbnail with a mean of 0 and a length of 1. No glyph feature changes these."""
    cells = block_sums(pixels, [(0, CELL)], np.uint16)[0, ..., :3]
    step = CELLS // SIDE
    sums = cells.reshape(SIDE, step, -1).sum(axis=1, dtype=np.float32).reshape(SIDE, SIDE, step, 3).sum(axis=2)
    small = np.sqrt(sums)
    small -= small.mean(axis=(0, 1))
    small /= max(float(np.sqrt(np.square(small).sum())), 1e-6)
    return hashlib.sha256(cells.tobytes()).hexdigest()[:16], small.astype(np.float16)


def _pairs(images: Looks, others: Looks) -> sparse.csr_array:
    """Mark each pair (images, others) that are copies."""
    views = [
        view.reshape(len(view), -1).astype(np.float32) for view in (others.thumbnails, others.thumbnails[:, :, ::-1])
    ]
    blocks = []
    for start in range(0, len(images.digests), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        flat = images.thumbnails[rows].reshape(len(images.digests[rows]), -1).astype(np.float32)
        alike = np.maximum(flat @ views[0].T, flat @ views[1].T) >= ALIKE
        blocks.append(sparse.csr_array(alike | (images.digests[rows, None] == others.digests)))
    return sparse.vstack(blocks)


def has_a_copy_among(images: Looks, others: Looks) -> NDArray[np.bool_]:
    return np.asarray(_pairs(images, others).sum(axis=1)).ravel() > 0


def group_numbers(images: Looks) -> NDArray[np.int32]:
    """Give the same number to images that a chain of copies joins."""
    return connected_components(_pairs(images, images), directed=False)[1]
