"""`examples.parquet`: the score of each holdout example. Runs, comparisons and the report's verdicts rest on it.

| column | meaning |
| `row` | which example it is. Two runs can be compared only if they have the same rows |
| `score` | higher is better |
| `stratum` | the holdout score is the mean of the strata's means |
| `group` | examples that are not independent of each other share one |
"""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from gridmedal.common.intervals import mean_interval


def write_holdout_score(out: Path, examples: pd.DataFrame, recipe: str, data: str) -> dict[str, Any]:
    """Write `examples.parquet` and `holdout.json`, and return the notes that a scoring stage returns.

    Only `row` and `score` are needed. Further columns are kept.
    """
    defaults = {"stratum": 0, "group": examples["row"]}
    examples = examples.assign(**{name: value for name, value in defaults.items() if name not in examples})
    examples.to_parquet(out / "examples.parquet", index=False)
    score = float(examples.groupby("stratum")["score"].mean().mean())
    low, high = mean_interval(examples["score"], examples["stratum"], examples["group"])
    result = {"score": score, "interval": [low, high], "examples": len(examples), "data": data, "recipe": recipe}
    (out / "holdout.json").write_text(json.dumps(result, indent=2) + "\n")
    headline = f"holdout {score:.4g} (95 % interval {low:.4g} to {high:.4g}), recipe {recipe}"
    return {"headline": headline, "score": score, "interval": [low, high]}
