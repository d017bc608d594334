"""Stage: feature tables and labels → a checkpoint."""

from pathlib import Path

from gridmedal.common import checkpoint
from gridmedal.robots import table as tabular
from gridmedal.robots.data.probe import feature_probe
from gridmedal.robots.model import kind
from gridmedal.robots.recipe import Recipe


def run(
    out: Path, tables: list[Path], labels: Path, recipe: Recipe, holdout: str | None, split: Path | None = None
) -> None:
    """The rows of `holdout`, a column of `split`, are gone before the model sees anything."""
    table = tabular.load([*tables, labels])
    if split and holdout:
        table = tabular.take(table, ~tabular.load([split])[holdout])
    truth = table.pop("label")
    model = kind(recipe.model).fit(table, truth, recipe, out / "resume")
    header = {"recipe": recipe.model_dump(mode="json"), "facts": model.facts, "probe": feature_probe(recipe.features)}
    checkpoint.save(out, "robots", header, model.arrays)
