"""The submission's run-length code: column by column, pairs of a 1-based start and a length."""

import re

import numpy as np
from numpy.typing import NDArray

from gridmedal.cuties.geometry import PIXELS
from gridmedal.errors import UserError


def encode(mask: NDArray[np.bool_]) -> str:
    edges = np.flatnonzero(np.diff(mask.ravel(order="F"), prepend=False, append=False)) + 1
    edges[1::2] -= edges[::2]
    return " ".join(map(str, edges.tolist()))


def decode(text: str, place: str, shape: tuple[int, int] = (PIXELS, PIXELS)) -> NDArray[np.bool_]:
    words, size = text.split(), shape[0] * shape[1]
    if re.search(r"[^0-9\s]|\d{10}", text) or len(words) % 2:
        raise UserError(f"{place}: mask_rle must be pairs of whole numbers, or empty for an empty mask.")
    starts, lengths = np.array(words, np.int64).reshape(-1, 2).T
    order = np.argsort(starts)
    starts, ends = starts[order] - 1, (starts + lengths)[order] - 1
    if (starts < 0).any() or (lengths < 1).any() or (ends > size).any():
        raise UserError(f"{place}: a run of mask_rle is empty or leaves the image. Pixels count from 1 to {size:,}.")
    if (starts[1:] < ends[:-1]).any():
        raise UserError(f"{place}: runs of mask_rle overlap. Each pair is a start and a length, not an end.")
    spans = np.diff(np.column_stack([starts, ends]).ravel(), prepend=0, append=size)
    return np.repeat(np.arange(len(spans)) % 2 == 1, spans).reshape(shape, order="F")
