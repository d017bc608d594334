"""Stage: give each training image its role."""

from pathlib import Path

import numpy as np
import pandas as pd

from gridmedal.common.folds import in_fold
from gridmedal.cuties.data.holdout import holdout_rows
from gridmedal.errors import UserError


def run(out: Path, features: Path, fold: tuple[int, int] | None = None) -> None:
    """`role` is `fit`, `holdout`, or `copy` for a repeat of a holdout image, which would leak into training."""
    table = pd.read_parquet(features / "images.parquet")
    if fold:
        held = in_fold(np.zeros(len(table)), pd.factorize(table["digest"])[0], fold)
    else:
        held = table.index.isin(holdout_rows(len(table)))
    copy = table["digest"].isin(table["digest"][held])
    if copy.all():
        raise UserError("Every training image is a copy of a holdout image. List different images in train.csv.")
    table["role"] = np.select([held, copy], ["holdout", "copy"], "fit")
    table[["id", "role"]].to_parquet(out / "split.parquet")
