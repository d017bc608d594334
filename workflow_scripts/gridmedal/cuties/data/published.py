"""Open the features that the workflow shows under `results/cuties/features/`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray


@dataclass
class Features:
    """The shards are mapped copy-on-write: they take no memory until written to, and the files never change."""

    shards: list[NDArray[np.uint8]]
    """Each (images, 128, 128, channels)."""
    target_shards: list[NDArray[np.float16]]
    index: pd.DataFrame
    """For each image: `id`, `shard`, `row`, and for training images `role` and `holdout`."""
    channels: list[str]

    @classmethod
    def open(cls, folder: Path) -> "Features":
        return cls(
            shards=[np.load(path, mmap_mode="c") for path in sorted(folder.glob("features-*.npy"))],
            target_shards=[np.load(path, mmap_mode="c") for path in sorted(folder.glob("targets-*.npy"))],
            index=pd.read_parquet(folder / "index.parquet"),
            channels=(folder / "channels.txt").read_text().split(),
        )

    @property
    def features(self) -> NDArray[np.uint8]:
        """All shards as one array, in memory."""
        return np.concatenate(self.shards)

    @property
    def targets(self) -> NDArray[np.float16] | None:
        return np.concatenate(self.target_shards) if self.target_shards else None
