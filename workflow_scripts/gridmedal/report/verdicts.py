"""The selected recipe against each of the others."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from gridmedal.report.judging import Side, judge
from gridmedal.report.markup import render

Seeds = Sequence[tuple[str, Sequence[int]]]
"""Each recipe with its seeds. One that learns nothing has none, and one score."""


def by_recipe(scores: Sequence[Path], recipes: Seeds) -> list[list[Path]]:
    remaining = iter(scores)
    return [[next(remaining) for _ in seeds or [0]] for _, seeds in recipes]


def verdicts(scores: Sequence[Path], recipes: Seeds, digits: int) -> list[dict[str, Any]]:
    sides = [
        Side([pd.read_parquet(folder / "examples.parquet") for folder in own], learns=bool(seeds))
        for own, (_, seeds) in zip(by_recipe(scores, recipes), recipes, strict=True)
    ]
    rows = []
    for (name, _), other in zip(recipes[1:], sides[1:], strict=True):
        if other.seeds[0]["row"].equals(sides[0].seeds[0]["row"]):
            found = judge(sides[0], other)
            rows.append(
                {
                    "recipe": name,
                    "verdict": found.verdict,
                    "difference": f"{found.difference:+.{digits}f}",
                    "interval": " to ".join(f"{bound:+.{digits}f}" for bound in found.interval),
                    "seeds": f"{len(sides[0].seeds)} and {len(other.seeds)}",
                    "covers_seeds": found.covers_seeds,
                }
            )
    return rows


def as_html(scores: Sequence[Path], recipes: Seeds, digits: int) -> str:
    return render(__file__, selected=recipes[0][0], rows=verdicts(scores, recipes, digits))
