"""How often a verdict is wrong. A small recipe is compared with itself, each side with its own seeds from a pool."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gridmedal import api
from gridmedal.engine.config import load_config
from gridmedal.experiments import recording
from gridmedal.report.judging import LOOKS, SEEDS_A_FOLD, Judgement, Side, judge, judge_with_more_seeds

SWEPT, FOLDS, POOL_OF_A_FOLD, COMPARISONS = 20, (3, 5), 8, 1000
POOL = SWEPT + 2 * LOOKS[-1]
SMALL: dict[str, dict[str, Any]] = {
    "cuties": {
        "extends": "quick",
        "net": {"widths": [8, 16, 24]},
        "epochs": 6,
        "batch_size": 8,
        "sides": [64],
        "prediction_sides": [64],
    },
    "robots": {
        "extends": "ensemble",
        "rounds": 0,
        "search_epochs": 2,
        "epochs": 4,
        "tree_iterations": 3,
        "members": [{"widths": [32], "nets": 1, "penalty": 5}],
    },
}
Tables = Sequence[pd.DataFrame]
Method = Callable[[float], Judgement]
"""It draws two sides, adds a gain to the first, and judges."""

random = np.random.default_rng(0)


def _shuffled(tables: Tables) -> Tables:
    return [tables[number] for number in random.permutation(len(tables))]


def _sides(tables: Tables, seeds: int, gain: float) -> tuple[Side, Side]:
    return Side([table.assign(score=table["score"] + gain) for table in tables[:seeds]]), Side(tables[-seeds:])


def _automatic(pool: Tables, gain: float) -> Judgement:
    tables = _shuffled(pool)
    return judge_with_more_seeds(lambda seeds: _sides(tables, seeds, gain))


def _on_folds(folds: Sequence[Tables], gain: float) -> Judgement:
    drawn, repetitions = list(map(_shuffled, folds)), []
    for seed in range(2 * SEEDS_A_FOLD):  # Half of them go to each side.
        repetitions.append(pd.concat([tables[seed].assign(fold=fold) for fold, tables in enumerate(drawn)]))
    return judge(*_sides(repetitions, SEEDS_A_FOLD, gain))


def _confirmed(pool: Tables, on_its_own_seed: bool) -> bool:
    """Sweep 20 equal recipes with one seed each, and judge the winner over three seeds."""
    drawn = _shuffled(pool)
    winner = max(drawn[:SWEPT], key=lambda table: Side([table]).scores[0])
    return judge(*_sides([winner, *drawn[SWEPT:]] if on_its_own_seed else drawn[SWEPT:], 3, 0)).verdict == "better"


def _train(task: str, results: str, seeds: int, folds: int | None = None) -> list[Tables]:
    """Give a pool for each fold, or one for the holdout. The cache keeps the trainings for the next time."""
    small: dict[str, Any] = {"results": results, f"{task}_data": "practice", f"{task}_recipes": {"small": SMALL[task]}}
    ids = set(api.sweep(task, "small", {"seed": [0]}, seeds=seeds, folds=folds, **small)["runs"].iloc[0])
    runs = [run for run in recording.all_runs(Path(results), task) if run.id in ids]
    parts = [(number + 1, folds) for number in range(folds)] if folds else [None]
    by_seed = sorted(runs, key=lambda run: run.seed or 0)
    return [[run.examples() for run in by_seed if run.facts.fold == part] for part in parts]


def _methods(task: str, results: str, pool: Tables) -> dict[str, Method]:
    methods: dict[str, Method] = {
        "--seeds 3": lambda gain: judge(*_sides(_shuffled(pool), 3, gain)),
        "--seeds auto": partial(_automatic, pool),
    }
    for folds in FOLDS:
        methods[f"--folds {folds}"] = partial(_on_folds, _train(task, results, POOL_OF_A_FOLD, folds))
    return methods


def rates(config: dict[str, str]) -> Iterator[str]:
    results = str(load_config(**config).results / "verdicts")
    for task in SMALL:
        (pool,) = _train(task, results, POOL)
        spread = Side(pool).scores.std(ddof=1)
        yield f"{task}, practice data, {COMPARISONS} comparisons a line. The seed moves a score by {spread:.2g}."
        for name, method in _methods(task, results, pool).items():
            equal = [method(0) for _ in range(COMPARISONS)]
            gain = float(np.median([found.interval[1] - found.interval[0] for found in equal]))
            wrong = np.mean([found.verdict != "unclear" for found in equal])
            power = np.mean([method(gain).verdict == "better" for _ in range(COMPARISONS)])
            yield f"  {name}: {wrong:.1%} are not unclear; twice the half-width, {gain:.3g}, is found in {power:.1%}"
        fresh, own = (np.mean([_confirmed(pool, reused) for _ in range(COMPARISONS)]) for reused in (False, True))
        yield f"  the winner of {SWEPT} is confirmed in {fresh:.1%}; with the seed that chose it, in {own:.1%}"
