"""Compare two runs, over seeds, on the same examples."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from gridmedal.engine.config import Config
from gridmedal.engine.task import task_class
from gridmedal.errors import UserError, require_count
from gridmedal.experiments import changes, history
from gridmedal.experiments.history import Run
from gridmedal.experiments.repeating import family_by_seed, repeat
from gridmedal.report.judging import Side, judge


@dataclass
class Comparison:
    """`difference` is the second run's score minus the first's, each a mean over its `seeds`."""

    first: Run
    second: Run
    scores: tuple[float, float]
    seeds: tuple[list[int | None], list[int | None]]
    changed: changes.Changes
    difference: float
    interval: tuple[float, float]
    verdict: str
    advice: str | None
    """The command that would settle a verdict that is unclear for want of seeds."""
    where: pd.DataFrame
    """Where the score changed, as the task breaks it down."""

    def diff(self) -> str:
        return changes.diff(self.first, self.second)

    def as_json(self) -> dict[str, Any]:
        facts = {"task": self.first.facts.task, "data": self.first.facts.data.kind, **vars(self)}
        return facts | {"first": self.first.id, "second": self.second.id, "where": self.where.to_dict("records")}


def _choose_pair(runs: list[Run], task: str, first: str | None, second: str | None) -> tuple[Run, Run]:
    named = [history.find(runs, wanted) for wanted in (first, second) if wanted is not None]
    if len(runs) < 2:
        raise UserError(
            f"There {'is only one' if runs else 'is no'} {task} run, and it takes two. "
            "Ask the workflow for the holdout score, change something, and ask again."
        )
    if len(named) == 2:
        return named[0], named[1]
    latest = ([run for run in runs if not run.is_auxiliary] or runs)[-1]
    if named and named[0] != latest:
        return named[0], latest
    others = [run for run in runs if run != latest and run.holdout == latest.holdout]
    if not others:
        raise UserError(f"No other run has the data and the holdout of the latest, {latest.id}. Make one on that data.")
    return history.run_before(runs, latest) or others[-1], latest


def _require_comparable(old: Run, new: Run) -> None:
    if old == new:
        raise UserError(f"Both sides are the run {old.id}. Name two different runs.")
    if old.facts.data.content != new.facts.data.content:
        data = "; ".join(f"{run.facts.data.kind}, {run.facts.data.path or 'generated'}" for run in (old, new))
        raise UserError(f"{old.id} and {new.id} ran on other data ({data}), so they share no examples.")
    if not old.examples()["row"].equals(new.examples()["row"]):
        raise UserError(f"{old.id} and {new.id} were scored on another holdout, so their scores cannot be paired.")


def _choose_seeds(run: Run, count: int, taken: Sequence[int | None]) -> list[int | None]:
    if run.seed is None:
        return [None]
    further = (seed for seed in itertools.count(run.seed + 1) if seed not in taken)
    return [run.seed, *itertools.islice(further, count - 1)]


def as_side(runs: Sequence[Run]) -> Side:
    return Side([run.examples() for run in runs], learns=runs[0].seed is not None)


def compare(
    config: Config, task: str, first: str | None, second: str | None, seeds: int | None, options: Sequence[str]
) -> Comparison:
    require_count(seeds, "seeds", 1, 100)
    runs = history.all_runs(config.results, task)
    old, new = _choose_pair(runs, task, first, second)
    _require_comparable(old, new)
    old_family, new_family = (list(family_by_seed(runs, run).values()) for run in (old, new))
    same_family = old.family == new.family  # Then no training may count on both sides.
    if seeds:
        old_seeds = _choose_seeds(old, seeds, taken=[new.seed] if same_family else [])
        new_seeds = _choose_seeds(new, seeds, taken=old_seeds if same_family else [])
        old_runs, new_runs = repeat(config, old, old_seeds, options), repeat(config, new, new_seeds, options)
    elif same_family:
        old_runs, new_runs = [old], [new]
    else:
        old_runs, new_runs = old_family, new_family
    before, after = as_side(old_runs), as_side(new_runs)
    with_several_seeds = [family for family in (old_family, new_family) if len(family) > 1]
    judgement = judge(after, before, pool=as_side(with_several_seeds[0]) if with_several_seeds else None)
    examples = after.seeds[0].assign(first=before.per_example, second=after.per_example)
    return Comparison(
        first=old,
        second=new,
        scores=(float(before.scores.mean()), float(after.scores.mean())),
        seeds=([run.seed for run in old_runs], [run.seed for run in new_runs]),
        changed=changes.find_changes(old, new),
        difference=judgement.difference,
        interval=judgement.interval,
        verdict=judgement.verdict,
        advice=None if judgement.covers_seeds else f"gridmedal compare {task} {old.id} {new.id} --seeds 3",
        where=task_class(task).break_down(examples.assign(gain=examples["second"] - examples["first"])),
    )
