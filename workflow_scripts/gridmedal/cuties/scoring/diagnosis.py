"""Name what is wrong with a submission's encoding. A true mask holds only ink, so the images alone give that away."""

import math
import re
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridmedal.cuties.data import images
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.data.csv_table import Row
from gridmedal.cuties.data.parallel import thread_map
from gridmedal.cuties.geometry import CELL, CELLS, PIXELS
from gridmedal.cuties.ink import ink_of
from gridmedal.cuties.scoring.submission_file import rows_of

SAMPLE = 24
SPREADSHEET_LIMIT, LONGEST_PAIR = 32_767, 16
EXPLAINED = 0.1
"""A reading explains the masks if it leaves less than this share of what lay off the ink before."""
WORTH_A_NOTE = 0.02


class Reading(NamedTuple):
    """How the numbers may have been meant."""

    in_cells: bool = False
    by_rows: bool = False
    from_zero: bool = False


CAUSES = (
    f"its runs count {CELLS}×{CELLS} cells in place of pixels: encode the {PIXELS}×{PIXELS} mask",
    "its runs are counted row by row: go column by column",
    "its positions are counted from 0: count from 1",
)


def _runs(text: str) -> NDArray[np.int64]:
    numbers = re.findall(r"\d{1,9}", text)
    return np.array(numbers[: len(numbers) // 2 * 2], np.int64).reshape(-1, 2)


def _off_ink(runs: NDArray[np.int64], ink: NDArray[np.bool_], reading: Reading) -> int:
    """How many of the runs' places are black, or outside the image."""
    grid: Any = ink.reshape(CELLS, CELL, CELLS, CELL).any(axis=(1, 3)) if reading.in_cells else ink
    inked_before = np.concatenate([[0], grid.ravel("C" if reading.by_rows else "F").cumsum(dtype=np.int32)])
    starts = runs[:, 0] - (not reading.from_zero)
    first, last = (inked_before[places.clip(0, grid.size)] for places in (starts, starts + runs[:, 1]))
    return int(runs[:, 1].sum() - (last - first).sum())


def _was_cut(lengths: list[int]) -> int:
    """How many fields end just at a spreadsheet's limit, if none passes it. One among many may do so by chance."""
    at_limit = sum(length > SPREADSHEET_LIMIT - LONGEST_PAIR for length in lengths)
    return at_limit if max(lengths) <= SPREADSHEET_LIMIT and at_limit >= min(2, len(lengths) / 8) else 0


def _misreadings(sample: list[tuple[NDArray[np.int64], NDArray[np.bool_]]]) -> list[str]:
    """Find how the runs of some images must be read so that they lie on the ink. `sample` pairs runs and ink."""

    def off_ink(reading: Reading) -> int:
        return sum(_off_ink(runs, ink, reading) for runs, ink in sample)

    as_defined = off_ink(Reading())
    if not as_defined:
        return []
    all_runs = np.concatenate([runs for runs, _ in sample])
    total, last = all_runs[:, 1].sum(), all_runs.sum(axis=1).max()
    # Nearly every cell has some ink, so only the size of the numbers can speak for cells.
    in_cells = bool(last <= CELLS**2 + 1 and as_defined > total / 4)
    readings = [Reading(in_cells, by_rows, from_zero) for by_rows, from_zero in product((False, True), repeat=2)]
    errors = {reading: off_ink(reading) for reading in readings}
    best, plain = min(errors, key=errors.__getitem__), Reading(in_cells)
    best = best if errors[best] < EXPLAINED * errors[plain] else plain
    found = [cause for cause, applies in zip(CAUSES, best, strict=True) if applies]
    if not found and as_defined > WORTH_A_NOTE * total:
        return [f"{as_defined / total:.0%} of its pixels are black in the image: a true mask holds only the pet's ink"]
    return found


def causes(path: Path, lengths: Mapping[str, int], renders: Mapping[str, str], source: Archive) -> list[str]:
    """`lengths` has that of each id's field, and `renders` its image's member of `source`."""
    filled = [name for name, length in lengths.items() if length]
    if not filled:
        return []

    def runs_and_ink(row: Row) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        name, text = row.values
        return _runs(text), ink_of(images.read_render(source.read(renders[name]), source.place(renders[name])))

    chosen = set(filled[:: math.ceil(len(filled) / SAMPLE)])
    rows = (row for row in rows_of(path) if row.values[0] in chosen)
    found = _misreadings(list(thread_map(runs_and_ink, rows, "checking the encoding", len(chosen))))
    if cut := _was_cut([lengths[name] for name in filled]):
        found.append(
            f"{cut} fields were cut at {SPREADSHEET_LIMIT:,} characters: do not save the file from a spreadsheet"
        )
    return found
