"""Is the difference between two sets of trainings more than the luck of the examples and of the seeds?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtrit

LEVEL = 0.95
LOOKS = (3, 5, 8)
"""`--seeds auto` judges after this many seeds a side, and stops at the last."""
LEVEL_OF_A_LOOK = 1 - (1 - LEVEL) / len(LOOKS)
"""Each look gets an equal share of the risk, so that all of them together are wrong at most 5 % of the time."""
SEEDS_A_FOLD = 2
"""With only one seed a fold, an unlucky training can widen the interval so much that it hides a real gain."""


class Why(StrEnum):
    """Why a verdict is unclear."""

    SAME_PREDICTIONS = "same predictions"
    NEEDS_SEEDS = "needs more seeds"
    TOO_SMALL = "too small for this much data"
    OTHER_METRIC = "other metric"


class Variance(NamedTuple):
    value: float
    freedom: float


@dataclass(frozen=True)
class Side:
    seeds: Sequence[pd.DataFrame]
    """For each seed, the same examples, each with its `score`, `stratum` and `group`, and perhaps its `fold`."""
    learns: bool = True
    """Whether another seed could give another result."""

    @cached_property
    def weights(self) -> NDArray[np.float64]:
        """Each example's share of the score, which is the mean of the strata's means."""
        _, stratum, sizes = np.unique(self.seeds[0]["stratum"], return_inverse=True, return_counts=True)
        return 1 / (sizes[stratum] * len(sizes))

    @cached_property
    def folds(self) -> NDArray[np.intp]:
        """Each example's fold, from 0. A holdout is a single fold."""
        examples = self.seeds[0]
        return examples["fold"].to_numpy() if "fold" in examples else np.zeros(len(examples), np.intp)

    @cached_property
    def table(self) -> NDArray[np.float64]:
        """(seeds, examples)."""
        return np.array([examples["score"].to_numpy(float) for examples in self.seeds])

    @property
    def scores(self) -> NDArray[np.float64]:
        return self.table @ self.weights

    @property
    def per_example(self) -> NDArray[np.float64]:
        return self.table.mean(axis=0)

    @property
    def spread(self) -> Variance | None:
        """The variance of one training's score, if there are seeds to tell it from."""
        if len(self.seeds) == 1:
            return None
        # Each fold has trainings of its own, so the variances of the folds' shares of the score add up.
        weighted = self.table * self.weights
        shares = [weighted[:, self.folds == fold].sum(axis=1) for fold in np.unique(self.folds)]  # (folds, seeds)
        variance_of_each_fold = np.var(shares, axis=1, ddof=1)
        return Variance(float(variance_of_each_fold.sum()), len(shares) * (len(self.seeds) - 1))


@dataclass(frozen=True)
class Judgement:
    difference: float
    interval: tuple[float, float]
    verdict: str
    covers_seeds: bool
    why: Why | None


def _variance_of_the_examples(gains: NDArray[Any], examples: pd.DataFrame) -> Variance:
    """Estimate it for the mean over the strata. The examples of a group count as one draw."""
    strata, groups = examples["stratum"].to_numpy(), examples["group"].to_numpy()
    variance, freedom = 0.0, 0
    for stratum in (names := np.unique(strata)):
        own = gains[strata == stratum]
        sums = np.bincount(np.unique(groups[strata == stratum], return_inverse=True)[1], own - own.mean())
        variance += float((sums**2).sum()) / len(own) ** 2 * len(sums) / max(len(sums) - 1, 1)
        freedom += len(sums) - 1
    return Variance(variance / len(names) ** 2, freedom)


def _variances_of_the_seeds(sides: Sequence[Side], pool: Side | None) -> list[Variance] | None:
    """A side with one seed is taken to vary like `pool`, or else like the other side. None means unknown."""
    spreads = [side.spread for side in sides]
    if all(spreads):
        known = zip(sides, filter(None, spreads), strict=True)
        return [Variance(spread.value / len(side.seeds), spread.freedom) for side, spread in known]
    stand_in = next(filter(None, [pool.spread if pool and pool.learns else None, *spreads]), None)
    if stand_in is None:
        return None
    return [Variance(stand_in.value * sum(1 / len(side.seeds) for side in sides), stand_in.freedom)]


def _variance_of_the_folds(gains: NDArray[Any], side: Side) -> Variance:
    """Each fold had trainings and examples of its own, so the folds' differences show the luck of both."""
    means = np.bincount(side.folds, gains * side.weights) / np.bincount(side.folds, side.weights)
    return Variance(float(means.var(ddof=1)) / len(means), len(means) - 1)


def _margin(parts: Sequence[Variance], level: float) -> float:
    """Give half the width of Student's interval, with Satterthwaite's degrees of freedom."""
    variance = sum(part.value for part in parts)
    if variance < 1e-30:
        return 0
    freedom = variance**2 / sum(part.value**2 / max(part.freedom, 1) for part in parts)
    return float(stdtrit(freedom, (1 + level) / 2) * np.sqrt(variance))


def _more_seeds_could_tell(difference: float, examples: Variance, sides: Sequence[Side], level: float) -> bool:
    """Project the interval to the last of `LOOKS`, and allow the difference to move by its likely drift."""
    limit = LOOKS[-1]
    if all(len(side.seeds) >= limit for side in sides):
        return False
    if not all(side.spread for side in sides):
        return True
    drift, seeds, noise_that_goes = 0.0, [], 0.0
    for side in sides:
        gain = max(1 / len(side.seeds) - 1 / limit, 0)
        spread = side.spread.value if side.spread else 0
        drift += spread * gain
        seeds.append(Variance(spread / limit, limit - 1))
        noise_that_goes += float(side.table.var(axis=0, ddof=1) @ side.weights**2) * gain
    examples_then = Variance(max(examples.value - noise_that_goes, 0), examples.freedom)
    return bool(abs(difference) + 1.5 * np.sqrt(drift) > _margin([examples_then, *seeds], level))


def predict_alike(new: Side, old: Side) -> bool:
    """Tell whether each seed gave the same table on both sides."""
    return all(one.equals(other) for one, other in zip(new.seeds, old.seeds, strict=False))


def judge(new: Side, old: Side, pool: Side | None = None, level: float = LEVEL) -> Judgement:
    """Give the interval of `new` − `old`, from the variance of the examples and that of the seeds.

    The part of the seeds' luck that differs from example to example is counted twice, so it errs on the wide side.
    """
    difference, gains = float(new.scores.mean() - old.scores.mean()), new.per_example - old.per_example
    of_examples = _variance_of_the_examples(gains, new.seeds[0])
    learning = [side for side in (new, old) if side.learns]
    of_seeds = _variances_of_the_seeds(learning, pool)
    margin, covers_seeds = _margin([of_examples, *(of_seeds or [])], level), of_seeds is not None
    has_folds = "fold" in new.seeds[0]
    if has_folds and not covers_seeds:
        margin, covers_seeds = max(margin, _margin([_variance_of_the_folds(gains, new)], level)), True
    interval = (difference - margin, difference + margin)
    if predict_alike(new, old):
        return Judgement(difference, interval, "unclear", covers_seeds, Why.SAME_PREDICTIONS)
    if covers_seeds and of_examples.freedom > 0 and abs(difference) > margin + 1e-12:
        return Judgement(difference, interval, "better" if difference > 0 else "worse", True, None)
    needs_seeds = not has_folds and _more_seeds_could_tell(difference, of_examples, learning, level)
    return Judgement(difference, interval, "unclear", covers_seeds, Why.NEEDS_SEEDS if needs_seeds else Why.TOO_SMALL)


def judge_with_more_seeds(sides_with: Callable[[int], tuple[Side, Side]]) -> Judgement:
    """Add seeds until there is a verdict, or until more could not give one. `sides_with` gives `new` and `old`."""
    for seeds in LOOKS:
        new, old = sides_with(seeds)
        judgement = judge(new, old, level=LEVEL_OF_A_LOOK if new.learns or old.learns else LEVEL)
        if judgement.why != Why.NEEDS_SEEDS:
            break
    return judgement
