"""Score a grid of recipes over seeds and folds, and rank them."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from matplotlib.figure import Figure

from gridmedal.common import atomic
from gridmedal.common.digests import digest
from gridmedal.config import TASKS, merged
from gridmedal.errors import UserError
from gridmedal.experiments import grid as grids
from gridmedal.experiments import history
from gridmedal.experiments.comparing import examples
from gridmedal.experiments.trials import Trials, require_count
from gridmedal.project import load_config
from gridmedal.report.judging import Side, judged
from gridmedal.variants import Variant


@dataclass
class Sweep:
    trainings: int
    """How many were missing."""
    rows: list[dict[str, Any]] = field(default_factory=list)
    """Best first. A row whose trials did not all finish has no `mean`, and comes last."""
    winner: str = ""
    """As YAML, to paste into `config.yaml`."""
    folder: Path | None = None
    data: str = ""
    error: str | None = None

    def table(self) -> pd.DataFrame:
        """With a column for each key that has several values."""
        keys = [key for key in self.rows[0]["settings"] if len({str(row["settings"][key]) for row in self.rows}) > 1]
        settings = pd.DataFrame([{key: row["settings"][key] for key in keys or row["settings"]} for row in self.rows])
        figures = pd.DataFrame(self.rows).drop(columns="settings")
        return settings.rename(columns={name: f"{name}_setting" for name in figures}).join(figures)


def _row(settings: dict[str, Any], by_seed: list[list[history.Run | None]]) -> tuple[dict[str, Any], Side | None]:
    """A seed's folds together score every training example once."""
    row: dict[str, Any] = {
        "settings": settings,
        "mean": None,
        "spread": None,
        "seeds": 0,
        "like_best": False,
        "runs": [],
    }
    finished = [[run for run in folds if run] for folds in by_seed]
    if finished != by_seed:
        return row, None
    finished = list({folds[0].seed: folds for folds in finished}.values())
    side = Side(
        [pd.concat(map(examples, folds), ignore_index=True) for folds in finished], finished[0][0].seed is not None
    )
    scores = side.scores if finished[1:] else np.array([run.facts["score"] for run in finished[0]])
    figures = {"mean": float(side.scores.mean()), "spread": float(scores.std(ddof=1)) if len(scores) > 1 else None}
    return row | figures | {"seeds": len(finished), "runs": [run.id for folds in finished for run in folds]}, side


def _plot(sweep: Sweep) -> bytes:
    rows = [row for row in sweep.rows if row["mean"] is not None][:40]
    figure = Figure(figsize=(7, 1.2 + 0.3 * len(rows)), layout="constrained")
    axes = figure.add_subplot(xlabel=f"holdout score on {sweep.data} data: mean and spread (blue: like the best)")
    for place, row in enumerate(rows):
        axes.errorbar(
            row["mean"], -place, xerr=row["spread"], fmt="o", color="tab:blue" if row["like_best"] else "grey"
        )
    labels = [", ".join(f"{key}={value}" for key, value in row["settings"].items())[:70] for row in rows]
    axes.set_yticks([-place for place in range(len(rows))], labels, parse_math=False)
    figure.savefig(buffer := io.BytesIO(), format="png", dpi=120)
    return buffer.getvalue()


def _save(sweep: Sweep, folder: Path) -> None:
    table = sweep.table()
    for column in table.columns[: table.columns.get_loc("mean")]:
        if table[column].dtype == object:  # Lists, or values of several types.
            table[column] = table[column].map(json.dumps)
    files = {"table.parquet": table.assign(data=sweep.data).to_parquet(), "plot.png": _plot(sweep)}
    for name, content in (files | {"winner.yaml": sweep.winner.encode()}).items():
        if not (folder / name).exists():  # The folder is named by the runs, so what is there is right, or the user's.
            atomic.write(folder / name, content)
    sweep.folder = folder


def sweep(
    changes: Mapping[str, Any], task: str, recipe: str, grid: Mapping[str, Sequence[Any]], seeds: int,
    folds: int | None, dry_run: bool, options: Sequence[str],
) -> Sweep:  # fmt: skip
    require_count(seeds, "seeds", 1, 100)
    require_count(folds, "folds", 2, 20)
    config, key = load_config(**changes), f"{task}_recipes"
    if task not in TASKS or recipe not in (known := config.as_written()[key]):
        raise UserError(f"There is no {task} recipe '{recipe}'. config.yaml lists them.")
    points = grids.combinations(grid, seeds * (folds or 1))
    recipes = {f"{recipe[:50]}-{digest(p)[:6]}": {"extends": recipe, **grids.nested(p, known[recipe])} for p in points}
    changes = merged(dict(changes), {key: recipes})
    whole = load_config(**changes).as_written()[key]
    each_fold = [(number + 1, folds) for number in range(folds)] if folds else [None]
    firsts = {name: int(seed) if (seed := str(whole[name].get("seed"))).isdigit() else 0 for name in recipes}
    variants = [
        Variant(name, firsts[name] + n if n else None, f) for name in recipes for n in range(seeds) for f in each_fold
    ]
    trials = Trials(task, variants, changes, options)
    if dry_run:
        return Sweep(trials.trainings)

    answer = trials.run()
    by_id = {run.id: run for run in history.all_runs(config.results, task)}
    runs = (by_id.get(job["run"]) for job in answer.jobs)
    scored = [_row(point, [[next(runs) for _ in each_fold] for _ in range(seeds)]) for point in points]
    scored.sort(key=lambda pair: -pair[0]["mean"] if pair[1] else np.inf)
    (best, best_side), found = scored[0], Sweep(trials.trainings, [row for row, _ in scored], error=answer.error)
    if best_side is None:
        raise UserError(answer.error or "No trial finished. The logs are in results/logs/.")
    for row, side in scored:
        row["like_best"] = bool(side) and judged(side or best_side, best_side).verdict == "unclear"
    winner = {f"{recipe[:54]}_tuned": {"extends": recipe, **grids.nested(best["settings"], known[recipe])}}
    found.winner, found.data = (
        yaml.safe_dump({key: winner}, sort_keys=False, default_flow_style=None),
        answer.jobs[0]["data"],
    )
    _save(found, config.results / task / "sweeps" / digest(found.rows)[:8])
    return found
