"""Stage: give each training image its role."""

from pathlib import Path

import numpy as np
import pandas as pd

from gridmedal.common.folds import in_fold
from gridmedal.cuties.data import copies
from gridmedal.cuties.data.holdout import holdout_rows
from gridmedal.cuties.data.shards import Shards
from gridmedal.errors import UserError


def run(out: Path, features: Path, fold: tuple[int, int] | None = None) -> None:
    """`role` is `fit`, `holdout`, or `copy` for a copy of a holdout image, which would leak into training."""
    table = pd.read_parquet(features / "images.parquet")
    looks = copies.Looks(table["digest"].to_numpy(str), Shards(features, "thumbnails").take(table.index))
    if fold:
        held = in_fold(np.zeros(len(table)), copies.group_numbers(looks), fold)
    else:
        held = table.index.isin(holdout_rows(len(table)))
    is_copy = copies.has_a_copy_among(looks, looks.take(held))
    if is_copy.all():
        raise UserError("Every training image is a copy of a holdout image. List different images in train.csv.")
    table["role"] = np.select([held, is_copy], ["holdout", "copy"], "fit")
    table[["id", "role"]].to_parquet(out / "split.parquet")
