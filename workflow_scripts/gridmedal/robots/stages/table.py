"""Stage: a split's tables → one flat table of a recipe's features, for people."""

from pathlib import Path

import pandas as pd

from gridmedal.robots.data import parquet
from gridmedal.robots.model import feature_names


def run(out: Path, tables: list[Path], labels: Path | None = None, split: Path | None = None) -> None:
    """A feature of several columns becomes NAME.0, NAME.1 and so on."""
    table = parquet.load([*tables, *filter(None, (labels, split))])
    columns = {name: table[name] for name in ("robot", "mission", "subgoal")}
    for name in feature_names(table):
        values = table[name]
        columns |= {name: values} if values.ndim == 1 else {f"{name}.{n}": part for n, part in enumerate(values.T)}
    if labels:
        columns |= {"label": table["label"], "holdout": table["grouped"]}
    pd.DataFrame(columns).to_parquet(out / "features.parquet")
