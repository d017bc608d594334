"""Write a score's two files."""

from pathlib import Path

import pandas as pd

from gridmedal.common.intervals import mean_interval


def write_scores(out: Path, part: str, scores: pd.DataFrame, data: str, recipe: str) -> None:
    low, high = mean_interval(scores["dice"])
    lines = [
        f"{scores['dice'].mean():.6f}",
        f"data: {data} ({len(scores)} {part} images)",
        f"recipe: {recipe}",
        f"95% bootstrap interval: {low:.4f} to {high:.4f}",
    ]
    (out / f"{part}_dice.txt").write_text("\n".join(lines) + "\n")
    scores.assign(data=data, recipe=recipe).to_parquet(out / f"{part}_scores.parquet", index=False)
    print(f"{part} Dice", " | ".join(lines))
