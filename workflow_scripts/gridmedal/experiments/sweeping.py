"""Score a grid of recipes over seeds and folds, and rank them."""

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
from gridmedal.experiments import history, sweep_files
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
    side = Side(tables, learns=None not in by_seed)
    finished = [run for folds in by_seed.values() for run in folds]
    scores = side.scores if len(by_seed) > 1 else np.array([run.facts.score for run in finished])
    row.mean, row.seeds, row.runs = float(side.scores.mean()), len(by_seed), [run.id for run in finished]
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
    answer = Workflow(changes, options).ask([task.holdout_job(str(variant)) for variant in variants], dry_run)
    if dry_run:
        return Sweep(answer.trainings)

    by_id = {run.id: run for run in history.all_runs(config.results, plan.task)}
    runs: dict[str, list[Run | None]] = {name: [] for name in rows}
    for variant, job in zip(variants, answer.jobs, strict=True):
        runs[variant.recipe].append(by_id.get(job.run or ""))
    sides = {name: side for name, row in rows.items() if (side := _score(row, runs[name]))}
    if not sides:
        raise UserError(answer.error or "No trial finished. The logs are in results/logs/.")
    ranking = sorted(sides, key=lambda name: -sides[name].scores.mean())
    for name in ranking:
        rows[name].like_best = judge(sides[name], sides[ranking[0]]).verdict == "unclear"
    failed = [name for name in rows if name not in sides]
    winner = {key: {f"{plan.recipe[:54]}_tuned": recipe_for(rows[ranking[0]].settings)}}
    found = Sweep(answer.trainings, [rows[name] for name in (*ranking, *failed)], error=answer.error)
    found.winner, found.data = yaml.safe_dump(winner, sort_keys=False, default_flow_style=None), answer.jobs[0].data
    found.folder = config.results / plan.task / "sweeps" / digest([vars(row) for row in found.rows])[:8]
    sweep_files.save(found, found.folder)
    return found
