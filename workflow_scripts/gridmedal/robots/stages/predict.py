"""Stage: a checkpoint and feature tables → each action's probability, and the contest's list."""

import json
from pathlib import Path

import numpy as np

from gridmedal.common import checkpoint, stored_model
from gridmedal.robots.data import parquet
from gridmedal.robots.kinds import chances_of
from gridmedal.robots.model import Model
from gridmedal.robots.table import take


def run(out: Path, tables: list[Path], model: Path, holdout: str | None, split: Path | None = None) -> dict[str, str]:
    table = parquet.load(tables)
    rows = np.flatnonzero(parquet.load([split])[holdout]) if split and holdout else np.arange(len(table["robot"]))
    header, arrays = stored_model.load(model, "robots")
    del arrays[checkpoint.CHECKS]
    chances = chances_of(header["recipe"]["model"], Model(header["facts"], arrays), take(table, rows))
    parquet.save(out, {"row": rows, "chances": chances})
    (out / "predictions.json").write_text(json.dumps(chances.argmax(axis=1).tolist()) + "\n")
    return {"headline": "predictions"}
