"""Stage: the chosen recipes side by side."""

from pathlib import Path

from gridmedal.report import markdown
from gridmedal.robots.scoring.comparison import read_scores, score_cells


def run(out: Path, scores: list[Path]) -> None:
    recipes = read_scores(scores)
    first = next(iter(recipes.values()))
    rows = [[recipe, *score_cells(splits).values()] for recipe, splits in recipes.items()]
    text = (
        f"# Robot Chasing ablation\n\nScores with 95 % intervals, on **{first['holdout']['data']}** data.\n\n"
        f"{markdown.table(['recipe', *score_cells(first)], rows)}\n"
    )
    (out / "ablation.md").write_text(text, "utf-8")
