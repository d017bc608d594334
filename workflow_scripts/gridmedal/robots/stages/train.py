"""Stage: feature tables and labels → a checkpoint."""

from pathlib import Path
from typing import Any

from gridmedal.common import checkpoint
from gridmedal.common.memory import naming_the_key_to_lower
from gridmedal.robots import kinds
from gridmedal.robots.data import parquet
from gridmedal.robots.model import fingerprints
from gridmedal.robots.table import take


def run(
    out: Path, tables: list[Path], labels: Path, recipe: dict[str, Any], holdout: str | None, split: Path | None = None
) -> None:
    """The rows of `holdout`, a column of `split`, are gone before the model sees anything."""
    table, fixed = parquet.load([*tables, labels]), parquet.load(tables, parquet.PROBE)
    if split and holdout:
        table = take(table, ~parquet.load([split])[holdout])
    truth = table.pop("label")
    with naming_the_key_to_lower("members" if "members" in recipe else "batch_size"):
        model = kinds.kind(recipe["model"]).fit(table, truth, kinds.settings(recipe), out / "resume")
    header = {"recipe": recipe, "facts": model.facts, "probe": fingerprints(fixed)}
    checkpoint.save(
        out,
        "robots",
        header,
        model.arrays | {checkpoint.CHECKS: kinds.chances_on_the_cpu(recipe["model"], model, fixed)},
    )
