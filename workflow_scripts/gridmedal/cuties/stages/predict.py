"""Stage: trained nets and features → shards of each cell's probability."""

from pathlib import Path

import pandas as pd

from gridmedal.common.progress import progress
from gridmedal.cuties.data.shards import Shards, ShardWriter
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
    shards, writer = Shards(features, "features"), ShardWriter(out, "chances")
    starts = range(0, len(images), BATCH)
    for start in progress(starts, "predicting", len(starts)):
        for chances in predictor(shards.take(images["row"].iloc[start : start + BATCH]), sides, degrees):
            writer.add(chances)
    writer.flush()
    images.to_parquet(out / "images.parquet", index=False)
