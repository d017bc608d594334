"""Stage: feature tables and labels → a checkpoint, and its predictions for the rows that were held out."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from gridmedal.common import checkpoint
from gridmedal.common.memory import naming_the_key_to_lower
from gridmedal.common.seeding import seed_everything
from gridmedal.robots import kinds
from gridmedal.robots.data import parquet
from gridmedal.robots.model import fingerprints
from gridmedal.robots.table import take


def run(
    out: Path, tables: list[Path], labels: Path, recipe: dict[str, Any], holdout: str | None, split: Path | None = None
) -> dict[str, str]:
    """The model never sees the rows of `holdout`, a column of `split`, until it has been fitted.

    They are predicted here because another process would spend seconds on importing the model's libraries again.
    """
    table, fixed = parquet.load(tables), parquet.load(tables, parquet.PROBE)
    truth = parquet.load([labels])["label"]
    held = parquet.load([split])[holdout] if split and holdout else np.zeros(len(truth), bool)
    held_table, table = take(table, held), take(table, ~held) if held.any() else table
    seed_everything(recipe.get("seed", 0))  # The model's file may make a generator as it is imported.
    kind, settings = kinds.kind(recipe["model"]), kinds.settings(recipe)
    seed_everything(recipe.get("seed", 0))  # Seed again, since torch is seeded only once it is imported.
    with naming_the_key_to_lower("members" if "members" in recipe else "batch_size"):
        model = kind.fit(table, truth[~held], settings, out / "resume")
    header = {"recipe": recipe, "facts": model.facts, "probe": fingerprints(fixed)}
    checks = {checkpoint.CHECKS: kinds.chances_on_the_cpu(recipe["model"], model, fixed)}
    checkpoint.save(out, "robots", header, model.arrays | checks)
    if held.any():
        parquet.save(
            out, {"row": np.flatnonzero(held), "chances": kinds.chances_of(recipe["model"], model, held_table)}
        )
    # Only a model that has loaded the module for choosing a device can have used another than the CPU.
    devices = sys.modules.get("gridmedal.common.device")
    return {"device": devices.pick_device().type if devices else "cpu"}
