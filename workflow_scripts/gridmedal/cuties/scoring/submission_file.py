"""Read anyone's submission a row at a time, validate it, and score it in pixels against the masks."""

import gzip
import zipfile
import zlib
from collections.abc import Collection, Generator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import IO, cast

import pandas as pd

from gridmedal.common.user_files import check_file, refuse_oversize
from gridmedal.cuties.data import images
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.data.csv_table import Row, stream_rows
from gridmedal.cuties.data.parallel import thread_map
from gridmedal.cuties.data.zip_or_folder import is_clutter, normal_name
from gridmedal.cuties.scoring import rle
from gridmedal.cuties.scoring.dice import pixel_dice
from gridmedal.errors import UserError

MAX_BYTES = 2 * 2**30
COLUMNS = ("id", "mask_rle")


def _unpacked(path: Path, files: ExitStack) -> IO[bytes]:
    file = files.enter_context(path.open("rb"))
    start = file.peek(4)
    if start.startswith(b"\x1f\x8b"):
        return cast(IO[bytes], gzip.GzipFile(fileobj=file))
    if not start.startswith(b"PK\x03\x04"):
        return file
    archive = zipfile.ZipFile(file)
    tables = [
        m for m in archive.infolist() if m.filename.lower().endswith(".csv") and not is_clutter(normal_name(m.filename))
    ]
    if len(tables) != 1:
        raise UserError(
            f"{path} is a zip or a workbook with {len(tables)} CSV files. Hand in one CSV, plain or packed."
        )
    refuse_oversize(tables[0].file_size, MAX_BYTES, f"{path}, unpacked,")
    if tables[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # Others unpack without bound.
        raise UserError(f"{path} is packed with an unusual method. Pack it as an ordinary zip.")
    return archive.open(tables[0])


def rows_of(path: Path) -> Generator[Row, None, None]:
    check_file(path, MAX_BYTES)
    try:
        with ExitStack() as files:
            yield from stream_rows(_unpacked(path, files), str(path), COLUMNS, MAX_BYTES, may_be_empty=COLUMNS[1:])
    except (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error, RuntimeError) as error:
        raise UserError(f"{path} is truncated or damaged ({error}). Write it again.") from None


def field_lengths(path: Path, ids: Collection[str]) -> dict[str, int]:
    """The length of each `mask_rle`. There must be exactly one row for each of `ids`."""
    places: dict[str, str] = {}
    lengths = {}
    for place, (name, text) in rows_of(path):
        if name not in ids:
            raise UserError(f"{place}: the id {name!r:.80} is not in the list. Copy ids exactly, leading zeros too.")
        if name in places:
            raise UserError(f"{place} repeats the id '{name}' of {places[name]}. Remove one of them.")
        places[name], lengths[name] = place, len(text)
    if missing := [name for name in ids if name not in places]:
        raise UserError(f"{path} lacks {len(missing)} ids, the first {missing[0]!r}. Give a row for every image.")
    return lengths


def require_valid_masks(path: Path) -> None:
    for place, (_, text) in rows_of(path):
        rle.decode(text, place)


def image_scores(path: Path, masks: Mapping[str, str], source: Archive) -> pd.DataFrame:
    """Of a file whose ids have been checked, in the order of `masks`."""

    def dice(row: Row) -> tuple[str, float]:
        name, text = row.values
        true = images.read_mask(source.read(masks[name]), source.place(masks[name]))
        return name, pixel_dice(rle.decode(text, row.place), true)

    scores = dict(thread_map(dice, rows_of(path), "scoring", len(masks)))
    return pd.DataFrame({"id": list(masks), "dice": [scores[name] for name in masks]})
