"""Stage: one part's features → the folder that people open. The shards are linked, not copied."""

from pathlib import Path

import pandas as pd

from gridmedal.cache import store
from gridmedal.cuties import channels
from gridmedal.cuties.data.shards import IMAGES_PER_SHARD


def run(out: Path, features: Path, split: Path | None = None) -> None:
    for shard in [*features.glob("features-*.npy"), *features.glob("targets-*.npy")]:
        store.link(shard, out / shard.name)
    index = pd.read_parquet(features / "images.parquet", columns=["id"])
    index["shard"], index["row"] = divmod(index.index, IMAGES_PER_SHARD)
    if split:
        index["role"] = pd.read_parquet(split / "split.parquet")["role"]
        index["holdout"] = index["role"] == "holdout"
    index.to_parquet(out / "index.parquet")
    (out / "channels.txt").write_text("\n".join(channels.NAMES) + "\n")
