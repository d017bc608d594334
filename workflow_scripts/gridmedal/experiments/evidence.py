"""Gather the trainings that a verdict rests on, and train those that are missing."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from gridmedal.engine.config import Config
from gridmedal.errors import UserError
from gridmedal.experiments import recording
from gridmedal.experiments.history import Run
from gridmedal.experiments.repeating import Trial, repeat, trials_of
from gridmedal.report.judging import Side


@dataclass
class Trainings:
    """One side of a comparison."""

    runs: list[Run]
    """With folds, all the folds of one repetition follow each other."""
    folds: int | None = None

    @cached_property
    def side(self) -> Side:
        tables = [run.examples() for run in self.runs]
        if self.folds:
            tables = [table.assign(fold=number % self.folds) for number, table in enumerate(tables)]
            starts = range(0, len(tables), self.folds)
            tables = [pd.concat(tables[start : start + self.folds], ignore_index=True) for start in starts]
        return Side(tables, learns=self.runs[0].is_random)

    @property
    def score(self) -> float:
        """The mean of the scores that `runs` lists. Folds differ in size, so their examples are pooled."""
        if self.folds:
            return float(self.side.scores.mean())
        return sum(run.facts.score for run in self.runs) / len(self.runs)


def may_be_lucky(run: Run) -> bool:
    """Whoever picks from a sweep's table picks lucky seeds, so those seeds cannot confirm the pick."""
    return run.swept is not None and run.is_random


def _usable(runs: list[Run], run: Run) -> list[Run]:
    """List its family's runs, itself first, without those that competed in a sweep."""
    family = [other for trial, other in trials_of(runs, run).items() if trial.fold == run.facts.fold and other != run]
    return [other for other in (run, *family) if not may_be_lucky(other)]


def at_hand(runs: list[Run], old: Run, new: Run) -> tuple[Trainings, Trainings]:
    """Take all the seeds that have run already."""
    if old.family == new.family:  # No training may count on both sides.
        return Trainings([old]), Trainings([new])
    return Trainings(_usable(runs, old) or [old]), Trainings(_usable(runs, new) or [new])


def pool_of_seeds(runs: list[Run], old: Run, new: Run) -> Side | None:
    """Find seeds from which to tell how much a side with a single seed varies."""
    families = [family for run in (old, new) if len(family := _usable(runs, run)) > 1]
    return Trainings(families[0]).side if families else None


def _choose_trials(
    known: dict[Trial, Run], run: Run, count: int, folds: int | None, taken: set[int | None]
) -> list[Trial]:
    each_fold = [(number + 1, folds) for number in range(folds)] if folds else [run.facts.fold]
    if run.seed is None:
        return [Trial(None, fold) for fold in each_fold]
    taken = taken | {trial.seed for trial, other in known.items() if trial.fold in each_fold and may_be_lucky(other)}
    # Each fold gets a seed of its own, or one lucky start would count several times.
    seeds = (seed for seed in itertools.count(run.seed) if seed not in taken)
    return [Trial(next(seeds), fold) for _ in range(count) for fold in each_fold]


def trained(
    config: Config, pair: tuple[Run, Run], seeds: int, folds: int | None, options: Sequence[str]
) -> tuple[Trainings, Trainings]:
    """Take that many seeds a side, on the holdout or on each fold."""
    old, new = pair
    runs, same_version = recording.all_runs(config.results, old.facts.task), old.version == new.version
    old_trials = _choose_trials(trials_of(runs, old), old, seeds, folds, {new.seed} if same_version else set())
    taken = {trial.seed for trial in old_trials} if same_version else set()
    new_trials = _choose_trials(trials_of(runs, new), new, seeds, folds, taken)
    before = Trainings(repeat(config, old, old_trials, options), folds)
    after = Trainings(repeat(config, new, new_trials, options), folds)
    if not before.side.seeds[0]["row"].equals(after.side.seeds[0]["row"]):
        raise UserError(f"{old.id} and {new.id} draw other folds, so their scores cannot be paired.")
    if folds and before.side.seeds[0]["row"].duplicated().any():
        raise UserError(f"The folds of {old.facts.task} overlap. Its rules must hold out the fold that a recipe names.")
    return before, after
