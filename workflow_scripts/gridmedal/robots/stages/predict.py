"""Stage: a checkpoint and feature tables → each action's probability, and the contest's list."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from gridmedal.common import checkpoint
from gridmedal.errors import UserError
from gridmedal.robots import table as tabular
from gridmedal.robots.model import Model, kind
from gridmedal.robots.table import Array, Table


def chances_of(header: dict[str, Any], arrays: dict[str, Array], table: Table) -> Array:
    """(rows, 6)."""
    chances: Array = kind(header["recipe"]["model"]).predict(Model(header["facts"], arrays), table)
    if not np.isfinite(chances).all():
        raise UserError("The model predicts NaN: its training diverged. Lower the recipe's learning rate.")
    return chances.astype(np.float32)


def run(out: Path, tables: list[Path], model: Path, holdout: str | None, split: Path | None = None) -> None:
    table = tabular.load(tables)
    rows = np.flatnonzero(tabular.load([split])[holdout]) if split and holdout else np.arange(len(table["robot"]))
    chances = chances_of(*checkpoint.load(model, "robots"), tabular.take(table, rows))
    tabular.save(out, {"row": rows, "chances": chances})
    (out / "predictions.json").write_text(json.dumps(chances.argmax(axis=1).tolist()) + "\n")
