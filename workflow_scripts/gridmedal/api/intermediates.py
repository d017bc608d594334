"""Results, and the features that the models see, built if need be. Further keywords change keys of `config.yaml`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gridmedal.common.user_files import File
from gridmedal.engine.built_path import BuiltPath
from gridmedal.engine.config import load_config
from gridmedal.engine.request import Workflow
from gridmedal.errors import UserError
from gridmedal.robots.data.layout import FOLDERS, score_name

if TYPE_CHECKING:
    import pandas as pd

    from gridmedal.cuties.data.published import Features


def build(name: File, *, options: Sequence[str] = (), **config: Any) -> Path:
    """Bring a result such as `robots/holdout.json` up to date. Returns its path, which displays with its score."""
    results, path = load_config(**config).results, Path(name)
    if not path.is_relative_to(results):
        path = results / (path.relative_to("results") if path.parts[:1] == ("results",) else path)
    return BuiltPath.described(path, Workflow(config, options).build_target(path))


def features(part: str = "train", **config: Any) -> "Features":
    """Of the Cuties images, `train` or `test`."""
    from gridmedal.cuties.data.published import Features

    if part not in ("train", "test"):
        raise UserError(f"Cuties has no part '{part}'. Choose train or test.")
    return Features.open(build(f"cuties/features/{part}", **config))


def table(split: str = "train", **config: Any) -> "pd.DataFrame":
    """The selected robot recipe's features, a row a snapshot, for `train`, `a`, `b` or `public`."""
    import pandas as pd

    names = {name: folder for key, folder in FOLDERS.items() for name in (key, folder, score_name(key))}
    if split not in names:
        raise UserError(f"Robot Chasing has no split '{split}'. Choose from {', '.join(FOLDERS)}.")
    return pd.read_parquet(build(f"robots/features/{names[split]}.parquet", **config))
