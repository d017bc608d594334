"""Runs, comparisons and sweeps. Further keywords change keys of `config.yaml`; `options` go to Snakemake."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from gridmedal.common.grade import printable
from gridmedal.common.user_files import File
from gridmedal.engine.config import load_config
from gridmedal.engine.task import task_class
from gridmedal.experiments import baselines, history, listing, recording, restoring
from gridmedal.experiments.outcome import Comparison
from gridmedal.tasks import task_modules


def runs(task: str, by_score: bool = False, **config: Any) -> pd.DataFrame:
    """Oldest first, or best first. `gain` and `changed` are against each run's own `baseline`."""
    table = listing.as_table(recording.all_runs(load_config(**config).results, task))
    return table.sort_values("score", ascending=False, kind="stable", ignore_index=True) if by_score else table


def set_baseline(task: str, run: str | None, **config: Any) -> None:
    """Compare with this run from now on. None lets `compare` choose again."""
    results = load_config(**config).results
    known = recording.all_runs(results, task)
    baselines.fix(results, task, None if run is None else history.find(known, run))


def _runs_of_all_tasks(config: Mapping[str, Any]) -> list[history.Run]:
    results = load_config(**config).results
    return [run for task in task_modules() for run in recording.all_runs(results, task)]


def name_run(run: str, name: str, **config: Any) -> None:
    """The name then serves wherever the id does."""
    known = _runs_of_all_tasks(config)
    history.give_name(known, history.find(known, run), name)


def restore(run: str, folder: File, **config: Any) -> Path:
    """Write that run's workflow, code and configuration into a new folder. Returns the target with its score."""
    found = history.find(_runs_of_all_tasks(config), run)
    restored = restoring.restore(found, Path(folder), load_config(**config))
    for line in restored.warnings:
        print(printable(line), file=sys.stderr)
    if not restored.gives_its_score:
        print(f"So {folder} will not give that run's score, {found.facts.score:.4g}.", file=sys.stderr)
    return Path("results", found.facts.task, task_class(found.facts.task).holdout_result)


def compare(
    task: str,
    first: str | None = None,
    second: str | None = None,
    *,
    seeds: int | Literal["auto"] | None = None,
    folds: int | None = None,
    html: File | None = None,
    options: Sequence[str] = (),
    **config: Any,
) -> Comparison:
    """`second` against `first`. By default, the code as it is now against the run that it came from."""
    from gridmedal.experiments import comparing

    named = [run for run in (first, second) if run is not None]
    found = comparing.compare(comparing.Question(task, named, seeds, folds, config, options))
    if html:
        from gridmedal.experiments import page

        page.write(found, Path(html), config)
    return found


def sweep(
    task: str,
    recipe: str,
    grid: Mapping[str, Sequence[Any]],
    *,
    seeds: int = 1,
    folds: int | None = None,
    dry_run: bool = False,
    options: Sequence[str] = (),
    **config: Any,
) -> pd.DataFrame:
    """A row for each combination, best first. Its `attrs` have the `winner`, the `folder` and the new `trainings`."""
    from gridmedal.experiments import sweeping

    found = sweeping.sweep(sweeping.Plan(task, recipe, grid, seeds, folds), config, options, dry_run)
    table = found.table() if found.rows else pd.DataFrame()
    table.attrs = {name: getattr(found, name) for name in ("trainings", "winner", "folder", "data", "error")}
    return table
