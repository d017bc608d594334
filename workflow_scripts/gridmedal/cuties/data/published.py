"""Open the features that the workflow shows under `results/cuties/features/`."""

from dataclasses import dataclass
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image

from gridmedal.cuties.channels import COLOUR_NAMES
from gridmedal.report.markup import png

IMAGES_SHOWN = 6


@dataclass(repr=False)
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

    def __repr__(self) -> str:
        return f"<features of {len(self.index):,} images, each {self.shards[0].shape[1:]}>"

    def _repr_html_(self) -> str:
        colours = [self.channels.index(name) for name in COLOUR_NAMES]
        strip = png(Image.fromarray(np.hstack(list(self.shards[0][:IMAGES_SHOWN, :, :, colours])).astype(np.uint8)))
        names = ", ".join(self.channels)
        about = f"Features of {len(self.index):,} images, with the channels {names}. The first, in colour:"
        return f'<p>{escape(about)}</p><img alt="" src="{strip}">'

    @property
    def features(self) -> NDArray[np.uint8]:
        """All shards as one array, in memory."""
        return np.concatenate(self.shards)

    @property
    def targets(self) -> NDArray[np.float16] | None:
        return np.concatenate(self.target_shards) if self.target_shards else None
