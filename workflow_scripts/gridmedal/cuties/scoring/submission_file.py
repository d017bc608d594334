"""Validate anyone's submission, and score it in pixels against the masks."""

import gzip
import io
import zlib
from pathlib import Path

import pandas as pd

from gridmedal.common.csv_table import Row, by_id, read_table
from gridmedal.common.parallel import thread_map
from gridmedal.common.user_files import read_file, refuse_oversize
from gridmedal.cuties.data import images
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.scoring import rle
from gridmedal.cuties.scoring.dice import pixel_dice
from gridmedal.errors import UserError

MAX_BYTES = 2 * 2**30


def read_submission(path: Path) -> dict[str, Row]:
    content = read_file(path, MAX_BYTES)
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise UserError(f"{path} is truncated or damaged ({error}). Write it again.") from None
        refuse_oversize(len(content), MAX_BYTES, f"{path}, unpacked,")
    return by_id(read_table(content, str(path), ("id", "mask_rle"), may_be_empty=("mask_rle",)))


def require_ids(path: Path, rows: dict[str, Row], ids: dict[str, str]) -> None:
    for name, row in rows.items():
        if name not in ids:
            raise UserError(f"{row.place}: the id {name!r} is not in the list. Copy ids exactly, leading zeros too.")
    if missing := [name for name in ids if name not in rows]:
        raise UserError(f"{path} lacks {len(missing)} ids, the first {missing[0]!r}. Give a row for every image.")


def require_valid_masks(rows: dict[str, Row]) -> None:
    for row in rows.values():
        rle.decode(row.values[1], row.place)


def image_scores(rows: dict[str, Row], masks: dict[str, str], source: Archive) -> pd.DataFrame:
    def dice(name: str) -> float:
        true = images.read_mask(source.read(masks[name]), source.place(masks[name]))
        return pixel_dice(rle.decode(rows[name].values[1], rows[name].place), true)

    return pd.DataFrame({"id": list(masks), "dice": list(thread_map(dice, list(masks), "scoring"))})
