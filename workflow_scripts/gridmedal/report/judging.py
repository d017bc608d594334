"""Is the difference between two sets of trainings more than the luck of the examples and of the seeds?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

Variance = tuple[float, int]
"""With its degrees of freedom."""


@dataclass(frozen=True)
class Side:
    seeds: Sequence[pd.DataFrame]
    """For each seed, the same examples, each with its `score`, `stratum` and `group`."""
    learns: bool = True
    """Whether another seed could give another result."""

    @property
    def scores(self) -> NDArray[np.float64]:
        return np.array([table.groupby("stratum")["score"].mean().mean() for table in self.seeds])

    @property
    def per_example(self) -> NDArray[np.float64]:
        return np.mean([table["score"].to_numpy(float) for table in self.seeds], axis=0)

    @property
    def spread(self) -> Variance | None:
        """The variance of one training's score. None if it is not known."""
        if not self.learns:
            return 0, 1
        return (float(self.scores.var(ddof=1)), len(self.seeds) - 1) if self.seeds[1:] else None


@dataclass(frozen=True)
class Judgement:
    difference: float
    interval: tuple[float, float]
    verdict: str
    covers_seeds: bool


def _of_the_examples(gains: NDArray[Any], examples: pd.DataFrame) -> Variance:
    """Of the mean over the strata. The examples of a group count as one draw."""
    table = examples[["stratum", "group"]].assign(gain=gains)
    variance, freedom = 0.0, 0
    for _, own in table.groupby("stratum"):
        sums = (own["gain"] - own["gain"].mean()).groupby(own["group"]).sum()
        variance += float((sums**2).sum()) / len(own) ** 2 * len(sums) / max(len(sums) - 1, 1)
        freedom += len(sums) - 1
    return variance / table["stratum"].nunique() ** 2, freedom


def judge(new: Side, old: Side, pool: Side | None = None) -> Judgement:
    """A 95 % t interval for `new` − `old`, from both variances with Satterthwaite's degrees of freedom.

    A side with one seed is taken to vary like `pool`, or else like the other side. The part of the seeds' luck that
    differs from example to example is counted twice, so the interval errs on the wide side.
    """
    difference = float(new.scores.mean() - old.scores.mean())
    parts = [_of_the_examples(new.per_example - old.per_example, new.seeds[0])]
    lenders = (side.spread for side in (pool, new, old) if side and side.learns and side.spread)
    learning, lent = [side for side in (new, old) if side.learns], next(lenders, None)
    if all(side.spread for side in learning):
        parts += [(side.spread[0] / len(side.seeds), side.spread[1]) for side in learning if side.spread]
    elif lent:
        parts.append((lent[0] * sum(1 / len(side.seeds) for side in learning), lent[1]))
    variance, covers_seeds = sum(part for part, _ in parts), bool(lent or not learning)
    freedom = variance**2 / sum(part**2 / max(count, 1) for part, count in parts) if variance else 1
    margin = float(stats.t.ppf(0.975, freedom) * np.sqrt(variance))
    clear = covers_seeds and parts[0][1] > 0 and abs(difference) > margin + 1e-12
    verdict = "unclear" if not clear else "better" if difference > 0 else "worse"
    return Judgement(difference, (difference - margin, difference + margin), verdict, covers_seeds)
