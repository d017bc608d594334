"""Results, and the features that the models see, built if need be. Further keywords change keys of `config.yaml`."""

from pathlib import Path
from typing import Any

import pandas as pd

from gridmedal.cuties.data.published import Features
from gridmedal.engine.config import load_config
from gridmedal.engine.request import Workflow
from gridmedal.errors import UserError
from gridmedal.robots.data.layout import FOLDERS, score_name


def build(name: str, **config: Any) -> Path:
    """Bring a documented result, such as `robots/holdout.json`, up to date. Returns its path."""
    path = load_config(**config).results / name
    Workflow(config).build_target(path)
    return path


def features(part: str = "train", **config: Any) -> Features:
    """Of the Cuties images, `train` or `test`."""
    if part not in ("train", "test"):
        raise UserError(f"Cuties has no part '{part}'. Choose train or test.")
    return Features.open(build(f"cuties/features/{part}", **config))


def table(split: str = "train", **config: Any) -> pd.DataFrame:
    """The selected robot recipe's features, a row a snapshot, for `train`, `a`, `b` or `public`."""
    names = {name: folder for key, folder in FOLDERS.items() for name in (key, folder, score_name(key))}
    if split not in names:
        raise UserError(f"Robot Chasing has no split '{split}'. Choose from {', '.join(FOLDERS)}.")
    return pd.read_parquet(build(f"robots/features/{names[split]}.parquet", **config))
