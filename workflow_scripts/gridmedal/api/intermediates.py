"""Results, and the features that the models see, built if need be. Further keywords change keys of `config.yaml`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gridmedal import request
from gridmedal.errors import UserError
from gridmedal.project import load_config
from gridmedal.robots.data.layout import FOLDERS, score_name


@dataclass
class Features:
    """The shards are mapped copy-on-write: they take no memory until written to, and the files never change."""

    shards: list[NDArray[np.uint8]]
    """Each (images, 128, 128, channels)."""
    target_shards: list[NDArray[np.float16]]
    index: pd.DataFrame
    """For each image: `id`, `shard`, `row`, and for training images `role` and `holdout`."""
    channels: list[str]

    @property
    def features(self) -> NDArray[np.uint8]:
        """All shards as one array, in memory."""
        return np.concatenate(self.shards)

    @property
    def targets(self) -> NDArray[np.float16] | None:
        return np.concatenate(self.target_shards) if self.target_shards else None


def build(name: str, **config: Any) -> Path:
    """Bring a documented result, such as `robots/holdout.json`, up to date. Returns its path."""
    path = load_config(**config).results / name
    request.build_target(path, config)
    return path


def features(part: str = "train", **config: Any) -> Features:
    """Of the Cuties images, `train` or `test`."""
    if part not in ("train", "test"):
        raise UserError(f"Cuties has no part '{part}'. Choose train or test.")
    folder = build(f"cuties/features/{part}", **config)
    shards, targets = (
        [np.load(p, mmap_mode="c") for p in sorted(folder.glob(f"{n}-*.npy"))] for n in ("features", "targets")
    )
    return Features(
        shards, targets, pd.read_parquet(folder / "index.parquet"), (folder / "channels.txt").read_text().split()
    )


def table(split: str = "train", **config: Any) -> pd.DataFrame:
    """The selected robot recipe's features, a row a snapshot, for `train`, `a`, `b` or `public`."""
    names = {name: folder for key, folder in FOLDERS.items() for name in (key, folder, score_name(key))}
    if split not in names:
        raise UserError(f"Robot Chasing has no split '{split}'. Choose from {', '.join(FOLDERS)}.")
    return pd.read_parquet(build(f"robots/features/{names[split]}.parquet", **config))
