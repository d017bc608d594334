"""Stage: a checkpoint and feature tables → each action's probability, and the contest's list."""

import json
from pathlib import Path

import numpy as np

from gridmedal.common import checkpoint, stored_model
from gridmedal.robots.data import parquet
from gridmedal.robots.kinds import chances_of
from gridmedal.robots.model import Model


def run(out: Path, tables: list[Path], model: Path) -> dict[str, str]:
    table = parquet.load(tables)
    header, arrays = stored_model.load(model, "robots")
    del arrays[checkpoint.CHECKS]
    chances = chances_of(header["recipe"]["model"], Model(header["facts"], arrays), table)
    parquet.save(out, {"row": np.arange(len(chances)), "chances": chances})
    (out / "predictions.json").write_text(json.dumps(chances.argmax(axis=1).tolist()) + "\n")
    return {"headline": "predictions"}
