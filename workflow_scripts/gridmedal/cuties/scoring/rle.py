"""The submission's run-length code: column by column, pairs of a 1-based start and a length."""

import re

import numpy as np
from numpy.typing import NDArray

from gridmedal.cuties.geometry import PIXELS
from gridmedal.errors import UserError

MAX_DIGITS = 9


def encode(mask: NDArray[np.bool_]) -> str:
    edges = np.flatnonzero(np.diff(mask.ravel(order="F"), prepend=False, append=False)) + 1
    edges[1::2] -= edges[::2]
    return " ".join(map(str, edges.tolist()))


def painted(starts: NDArray[np.int64], lengths: NDArray[np.int64], size: int) -> NDArray[np.bool_]:
    """The flat mask of runs that count from 0, in order, and neither overlap nor pass `size`."""
    spans = np.diff(np.column_stack([starts, starts + lengths]).ravel(), prepend=0, append=size)
    return np.repeat(np.arange(len(spans)) % 2 == 1, spans)


def decode(text: str, place: str, shape: tuple[int, int] = (PIXELS, PIXELS)) -> NDArray[np.bool_]:
    words, size = text.split(), shape[0] * shape[1]
    if text.startswith(("[", "(")):
        raise UserError(
            f"{place}: mask_rle is written as a Python list. Write the numbers with spaces between, and no more."
        )
    if not re.fullmatch(r"[0-9\s]*", text) or len(words) % 2 or max(map(len, words), default=0) > MAX_DIGITS:
        raise UserError(f"{place}: mask_rle must be pairs of whole numbers, or empty for an empty mask.")
    runs = np.array(words, np.int64).reshape(-1, 2)
    starts, lengths = runs[np.argsort(runs[:, 0])].T - [[1], [0]]
    if (starts < 0).any():
        raise UserError(f"{place}: a run of mask_rle starts at 0, so its positions are counted from 0. Count from 1.")
    if (lengths < 1).any() or (starts + lengths > size).any():
        raise UserError(f"{place}: a run of mask_rle is empty or leaves the image. Pixels count from 1 to {size:,}.")
    if (starts[1:] < (starts + lengths)[:-1]).any():
        raise UserError(f"{place}: runs of mask_rle overlap. Each pair is a start and a length, not an end.")
    return painted(starts, lengths, size).reshape(shape, order="F")
