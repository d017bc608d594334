"""Runs, comparisons and sweeps. Further keywords change keys of `config.yaml`; `options` go to Snakemake."""

import sys
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from gridmedal.common.user_files import File
from gridmedal.engine.config import load_config
from gridmedal.engine.task import task_class
from gridmedal.experiments import changes, comparing, history, restoring
from gridmedal.tasks import task_modules

COLUMNS = ["id", "name", "time", "recipe", "seed", "data", "score", "interval", "changed"]


def runs(task: str, by_score: bool = False, **config: Any) -> pd.DataFrame:
    """Oldest first, or best first. `changed` says what differs from the run before."""
    found, rows = history.all_runs(load_config(**config).results, task), []
    for run in found:
        facts, earlier = run.facts, history.run_before(found, run)
        without_earlier = "the first" if run == found[0] else "other data or holdout"
        changed = changes.summarise(earlier, run) if earlier else without_earlier
        time = datetime.fromtimestamp(facts.time).isoformat(" ", "seconds")
        rows.append(
            [run.id, run.name, time, facts.recipe, run.seed, facts.data.kind, facts.score, facts.interval, changed]
        )
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"seed": "Int64"})
    return table.sort_values("score", ascending=False, kind="stable", ignore_index=True) if by_score else table


def _runs_of_all_tasks(config: Mapping[str, Any]) -> list[history.Run]:
    results = load_config(**config).results
    return [run for task in task_modules() for run in history.all_runs(results, task)]


def name_run(run: str, name: str, **config: Any) -> None:
    """The name then serves wherever the id does."""
    known = _runs_of_all_tasks(config)
    history.give_name(known, history.find(known, run), name)


def restore(run: str, folder: File, **config: Any) -> Path:
    """Write that run's workflow, code and configuration into a new folder. Returns the target with its score."""
    found = history.find(_runs_of_all_tasks(config), run)
    for name in restoring.restore(found, Path(folder)):
        print(
            f"The run also read {name}, which is too large or outside the project, and was not kept.", file=sys.stderr
        )
    return Path("results", found.facts.task, task_class(found.facts.task).holdout_result)


def compare(
    task: str,
    first: str | None = None,
    second: str | None = None,
    *,
    seeds: int | None = None,
    html: File | None = None,
    options: Sequence[str] = (),
    **config: Any,
) -> comparing.Comparison:
    """`second` against `first`. By default the latest run, against the one before it on the same data."""
    found = comparing.compare(load_config(**config), task, first, second, seeds, options)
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
