"""Score a grid of recipes over seeds and folds, and rank them."""

import itertools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from gridmedal.common.digests import digest
from gridmedal.common.nested import merge
from gridmedal.engine.config import load_config
from gridmedal.engine.request import Workflow
from gridmedal.engine.task import task_class
from gridmedal.engine.variants import Variant
from gridmedal.errors import UserError, require_count
from gridmedal.experiments import grid as grids
from gridmedal.experiments import history, last_request, recording, sweep_files
from gridmedal.experiments.history import Run
from gridmedal.report.judging import Side, judge


@dataclass
class Plan:
    """What to sweep."""

    task: str
    recipe: str
    grid: Mapping[str, Sequence[Any]]
    seeds: int = 1
    folds: int | None = None


@dataclass
class Row:
    """One combination of settings. It has no `mean` unless all its trials finished."""

    settings: dict[str, Any]
    mean: float | None = None
    spread: float | None = None
    seeds: int = 0
    like_best: bool = False
    """Whether the interval of its difference from the best holds zero."""
    against_best: str | None = None
    """`worse`, or why that is unclear."""
    runs: list[str] = field(default_factory=list)


@dataclass
class Sweep:
    trainings: int
    """How many the cache lacked."""
    rows: list[Row] = field(default_factory=list)
    """Best first."""
    winner: str = ""
    """As YAML."""
    folder: Path | None = None
    data: str = ""
    error: str | None = None

    def varied_keys(self) -> list[str]:
        """List the keys that have several values, or all if none has."""
        keys = list(self.rows[0].settings)
        return [key for key in keys if len({str(row.settings[key]) for row in self.rows}) > 1] or keys

    def table(self) -> pd.DataFrame:
        keys = self.varied_keys()
        settings = pd.DataFrame([{key: row.settings[key] for key in keys} for row in self.rows])
        figures = pd.DataFrame(map(vars, self.rows)).drop(columns="settings")
        return settings.rename(columns={name: f"{name}_setting" for name in figures}).join(figures)


def _score(row: Row, runs: Sequence[Run | None]) -> Side | None:
    """Fill in the row's figures. A seed's folds together score every training example once."""
    by_seed: dict[int | None, list[Run]] = {}
    for run in dict.fromkeys(runs):  # A model that learns nothing gives the same run under every seed.
        if run is None:
            return None
        by_seed.setdefault(run.seed, []).append(run)
    tables = [pd.concat([run.examples() for run in folds], ignore_index=True) for folds in by_seed.values()]
    side = Side(tables, learns=next(iter(by_seed.values()))[0].is_random)
    finished = [run for folds in by_seed.values() for run in folds]
    scores = side.scores if len(by_seed) > 1 else np.array([run.facts.score for run in finished])
    on_folds = len(finished) > len(by_seed)
    mean = side.scores.mean() if on_folds else np.mean([run.facts.score for run in finished])
    row.mean, row.seeds, row.runs = float(mean), len(by_seed), [run.id for run in finished]
    row.spread = float(scores.std(ddof=1)) if len(scores) > 1 else None
    return side


def _variants(name: str, recipe: Mapping[str, Any], plan: Plan) -> list[Variant]:
    first_seed = int(recipe["seed"]) if str(recipe.get("seed")).isdigit() else 0
    seeds = [None, *range(first_seed + 1, first_seed + plan.seeds)]
    folds = [(number + 1, plan.folds) for number in range(plan.folds)] if plan.folds else [None]
    return [Variant(name, seed, fold) for seed in seeds for fold in folds]


def sweep(plan: Plan, changes: Mapping[str, Any], options: Sequence[str], dry_run: bool) -> Sweep:
    """`changes` are to `config.yaml`, and `options` go to Snakemake."""
    require_count(plan.seeds, "seeds", 1, 100)
    require_count(plan.folds, "folds", 2, 20)
    task, config = task_class(plan.task), load_config(**changes)
    given = json.loads(json.dumps(last_request.keys_of_the_task(plan.task, changes), default=str))
    key = task.config_key("recipes")
    base = config.as_written()[key].get(plan.recipe)
    if base is None:
        raise UserError(f"There is no {plan.task} recipe '{plan.recipe}'. config.yaml lists them.")

    def recipe_for(settings: dict[str, Any]) -> dict[str, Any]:
        return {"extends": plan.recipe, **grids.nest(settings, base)}

    points = grids.combine(plan.grid, plan.seeds * (plan.folds or 1))
    rows = {f"{plan.recipe[:50]}-{digest(point)[:6]}": Row(point) for point in points}
    changes = merge(dict(changes), {key: {name: recipe_for(row.settings) for name, row in rows.items()}})
    recipes = load_config(**changes).as_written()[key]
    variants = [variant for name in rows for variant in _variants(name, recipes[name], plan)]
    jobs = [task.holdout_job(str(variant)) for variant in variants]
    answer = Workflow(changes, options).ask(jobs, dry_run, swept_recipe=plan.recipe if len(rows) > 1 else None)
    if dry_run:
        return Sweep(answer.trainings)

    by_id = {run.id: run for run in recording.all_runs(config.results, plan.task)}
    runs: dict[str, list[Run | None]] = {name: [] for name in rows}
    for variant, job in zip(variants, answer.jobs, strict=True):
        runs[variant.recipe].append(by_id.get(job.run or ""))
    sides = {name: side for name, row in rows.items() if (side := _score(row, runs[name]))}
    if not sides:
        raise UserError(answer.error or "No trial finished. The logs are in results/logs/.")
    ranking = sorted(sides, key=lambda name: -(rows[name].mean or 0))
    for name in ranking:
        judgement = judge(sides[name], sides[ranking[0]])
        rows[name].like_best = judgement.interval[0] <= 0 <= judgement.interval[1]
        rows[name].against_best = None if name == ranking[0] else judgement.why or judgement.verdict
    best = [by_id[run] for run in rows[ranking[0]].runs]
    for run in best:
        history.mark_as_winner(run)
    failed = [name for name in rows if name not in sides]
    names = (f"{plan.recipe[:50]}_tuned{number if number > 1 else ''}" for number in itertools.count(1))
    name = next(name for name in names if name not in recipes)
    # With the keys that the sweep was given, so that the file alone selects the winner on the same data.
    winner = merge(given, {task.config_key("recipe"): name, key: {name: recipe_for(rows[ranking[0]].settings)}})
    found = Sweep(answer.trainings, [rows[name] for name in (*ranking, *failed)], error=answer.error)
    found.winner, found.data = yaml.safe_dump(winner, sort_keys=False, default_flow_style=None), answer.jobs[0].data
    found.folder = config.results / plan.task / "sweeps" / digest([*map(vars, found.rows), found.winner])[:8]
    sweep_files.save(found, found.folder)
    return found
