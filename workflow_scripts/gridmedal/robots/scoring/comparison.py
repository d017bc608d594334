"""Several recipes' scores as one table."""

import json
from pathlib import Path
from typing import Any

Score = dict[str, Any]
TITLES = {
    "holdout": "holdout, by room",
    "random_holdout": "holdout, random",
    "leaderboard_a": "leaderboard A",
    "leaderboard_b": "leaderboard B",
    "test_public": "test public",
}


def read_scores(folders: list[Path]) -> dict[str, dict[str, Score]]:
    """By recipe, then by split. Each also gets its `folder`."""
    scores: dict[str, dict[str, Score]] = {}
    for folder in folders:
        (file,) = (path for path in folder.glob("*.json") if path.name != "record.json")
        score = json.loads(file.read_bytes())
        scores.setdefault(score["recipe"], {})[score["split"]] = score | {"folder": folder}
    return scores


def _cell(score: Score, published: float | None) -> str:
    text = "{:.1f} ({:.1f} to {:.1f})".format(score["score"], *score["interval"])
    return f"{text}; published {published}" if published else text


def score_cells(splits: dict[str, Score]) -> dict[str, str]:
    """One recipe's row, by column title."""
    return {
        TITLES[name]: _cell(score, score.get("published", {}).get(score["recipe"])) for name, score in splits.items()
    }
