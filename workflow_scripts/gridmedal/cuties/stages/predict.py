"""Stage: trained nets and features → shards of each cell's probability."""

from pathlib import Path

import numpy as np
import pandas as pd

from gridmedal.common.progress import progress
from gridmedal.cuties.data.shards import Shards, ShardWriter
from gridmedal.cuties.geometry import CELLS
from gridmedal.cuties.predictor import Predictor

BATCH = 8


def run(
    out: Path, members: list[Path], features: Path, sides: list[int], degrees: float, split: Path | None = None
) -> None:
    """With `split`, only the holdout. `images.parquet` has each prediction's `id`, and its `row` in the features."""
    images = pd.read_parquet(features / "images.parquet", columns=["id"]).reset_index(names="row")
    if split:
        images = images[pd.read_parquet(split / "split.parquet")["role"] == "holdout"]
    predictor = Predictor(members, (features / "probe.txt").read_text())
    shards = Shards(features, "features")
    writer = ShardWriter(out, "chances", len(images), like=np.empty((CELLS, CELLS), np.float32))
    starts = range(0, len(images), BATCH)
    for start in progress(starts, "predicting", len(starts)):
        batch = shards.take(images["row"].iloc[start : start + BATCH])
        for number, probabilities in enumerate(predictor(batch, sides, degrees), start):
            writer.put(number, probabilities)
    images.to_parquet(out / "images.parquet", index=False)
