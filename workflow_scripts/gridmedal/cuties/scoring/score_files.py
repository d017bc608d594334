"""Write a score's two files."""

from pathlib import Path
from typing import Any

import pandas as pd

from gridmedal.common.intervals import mean_interval


def write_scores(out: Path, part: str, scores: pd.DataFrame, data: str, recipe: str) -> dict[str, Any]:
    """Returns the stage's notes."""
    low, high = mean_interval(scores["dice"])
    lines = [
        f"{scores['dice'].mean():.6f}",
        f"data: {data} ({len(scores)} {part} images)",
        f"recipe: {recipe}",
        f"95% bootstrap interval: {low:.4f} to {high:.4f}",
    ]
    (out / f"{part}_dice.txt").write_text("\n".join(lines) + "\n")
    scores.assign(data=data, recipe=recipe).to_parquet(out / f"{part}_scores.parquet", index=False)
    score = float(scores["dice"].mean())
    headline = f"{part} Dice {score:.4f} (95 % interval {low:.4f} to {high:.4f}), recipe {recipe}"
    return {"headline": headline, "score": score, "interval": [low, high]}
