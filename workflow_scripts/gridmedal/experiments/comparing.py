"""Compare two runs, over seeds, on the same examples."""

import itertools
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from gridmedal.config import Config
from gridmedal.errors import UserError
from gridmedal.experiments import changes, history, restoring
from gridmedal.experiments.history import Run
from gridmedal.experiments.trials import Trials, require_count
from gridmedal.report.judging import Side, judged
from gridmedal.robots.world import Subgoal
from gridmedal.variants import Variant

OF_THE_MACHINE = {
    "device",
    "cluster_threads",
    "slurm_account",
    "slurm_partition",
    "slurm_gpu_partition",
    "gpu",
    "gpu_model",
}
IMAGES_SHOWN = 5


@dataclass
class Comparison:
    """`difference` is the second run's score minus the first's, each a mean over its `seeds`."""

    first: Run
    second: Run
    scores: tuple[float, float]
    seeds: tuple[list[int | None], list[int | None]]
    changed: dict[str, Any]
    difference: float
    interval: tuple[float, float]
    verdict: str
    advice: str | None
    """The command that would settle a verdict that is unclear for want of seeds."""
    where: pd.DataFrame
    """By robot and by sub-goal, or the images that gained and lost most."""

    def diff(self) -> str:
        return changes.diff(self.first.folder.parents[2], self.first, self.second)

    def as_json(self) -> dict[str, Any]:
        facts = {"task": self.first.facts["task"], "data": self.first.facts["data"]["kind"], **vars(self)}
        return facts | {"first": self.first.id, "second": self.second.id, "where": self.where.to_dict("records")}


def examples(run: Run) -> pd.DataFrame:
    return pd.read_parquet(run.folder / history.EXAMPLES)


def _pair(runs: list[Run], task: str, first: str | None, second: str | None) -> tuple[Run, Run]:
    named = [history.find(runs, wanted) for wanted in (first, second) if wanted is not None]
    if len(runs) < 2:
        raise UserError(
            f"There {'is only one' if runs else 'is no'} {task} run, and it takes two. "
            "Ask the workflow for the holdout score, change something, and ask again."
        )
    latest = next((run for run in reversed(runs) if not run.aside), runs[-1])
    if len(named) == 2 or (named and named != [latest]):
        return named[0], [*named, latest][1]
    others = [run for run in runs if run != latest and run.holdout == latest.holdout]
    if not others:
        raise UserError(f"No other run has the data and the holdout of the latest, {latest.id}. Make one on that data.")
    return history.before(runs, latest) or others[-1], latest


def _require_comparable(old: Run, new: Run) -> None:
    if old == new:
        raise UserError(f"Both sides are the run {old.id}. Name two different runs.")
    data = [run.facts["data"] for run in (old, new)]
    if data[0]["content"] != data[1]["content"]:
        said = [f"{facts['kind']}, {facts['path'] or 'generated'}" for facts in data]
        raise UserError(f"{old.id} and {new.id} ran on other data ({said[0]}; {said[1]}), so they share no examples.")
    if not examples(old)["row"].equals(examples(new)["row"]):
        raise UserError(f"{old.id} and {new.id} were scored on another holdout, so their scores cannot be paired.")


def _siblings(runs: list[Run], run: Run) -> dict[int | None, Run]:
    """Its family's runs by their seed, itself first."""
    others = {
        other.seed: other
        for other in sorted(runs, key=lambda other: other.seed or 0)
        if other.family == run.family and other.seed != run.seed
    }
    return {run.seed: run} | others


def _further_seeds(run: Run, count: int, taken: Sequence[int | None]) -> list[int | None]:
    further = (seed for seed in itertools.count((run.seed or 0) + 1) if seed not in taken)
    return [run.seed, *itertools.islice(further, 0 if run.seed is None else count - 1)]


def _train(config: Config, run: Run, seeds: Sequence[int | None], options: Sequence[str]) -> None:
    """From the run's own source, into this project's cache."""
    variants = [Variant.named(run.facts["recipe"])._replace(seed=seed) for seed in seeds]
    here = config.model_dump(include=OF_THE_MACHINE) | {"results": config.results.resolve()}
    Path(".snakemake").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f"run_{run.id}_", dir=Path(".snakemake").resolve()) as name:
        folder = Path(name)
        restoring.restore(config.results, run, folder)
        (folder / ".snakemake").mkdir()
        for shared in (folder.parent / "conda", folder.parent / "gridmedal"):
            shared.mkdir(exist_ok=True)
            (folder / ".snakemake" / shared.name).symlink_to(shared)
        if error := Trials(run.facts["task"], variants, here, options, folder).run().error:
            raise UserError(error)


def _over_seeds(config: Config, run: Run, seeds: list[int | None], options: Sequence[str]) -> list[Run]:
    def known() -> dict[int | None, Run]:
        return _siblings(history.all_runs(config.results, run.facts["task"]), run)

    if missing := [seed for seed in seeds if seed not in known()]:
        _train(config, run, missing, options)
    if not (found := known()).keys() >= set(seeds):
        raise UserError(
            f"The run {run.id} cannot be repeated: its data, or a file outside the project that it read, has changed. "
            "Put that back, or compare without --seeds."
        )
    return [found[seed] for seed in seeds]


def _where(task: str, old: Side, new: Side) -> pd.DataFrame:
    table = new.seeds[0].assign(first=old.per_example, second=new.per_example)
    table["gain"] = table["second"] - table["first"]
    if task == "cuties":
        ranked = table[table["gain"] != 0].sort_values("gain", ascending=False, kind="stable")
        ends = ranked[ranked["gain"] > 0].head(IMAGES_SHOWN), ranked[ranked["gain"] < 0].tail(IMAGES_SHOWN)
        return pd.concat(ends)[["id", "row", "first", "second", "gain"]].rename(columns={"id": "image"})
    names = {subgoal.value: f"sub-goal {subgoal.name.lower()}" for subgoal in Subgoal}
    parts = ("robot " + table["stratum"].astype(str), table["subgoal"].map(lambda n: names.get(n, f"sub-goal {n}")))
    figures = {"rows": ("gain", "size"), **{name: (name, "mean") for name in ("first", "second", "gain")}}
    return pd.concat(table.groupby(part.rename("part")).agg(**figures) for part in parts).reset_index()


def compare(
    config: Config, task: str, first: str | None, second: str | None, seeds: int | None, options: Sequence[str]
) -> Comparison:
    require_count(seeds, "seeds", 1, 100)
    runs = history.all_runs(config.results, task)
    old, new = _pair(runs, task, first, second)
    _require_comparable(old, new)
    related = old.family == new.family  # Then no training may count on both sides.
    if seeds:
        old_seeds = _further_seeds(old, seeds, [new.seed] * related)
        wanted = old_seeds, _further_seeds(new, seeds, old_seeds * related)
        members = [_over_seeds(config, run, own, options) for run, own in zip((old, new), wanted, strict=True)]
    else:
        members = [[run] if related else list(_siblings(runs, run).values()) for run in (old, new)]
    before, after = (Side(list(map(examples, own)), learns=own[0].seed is not None) for own in members)
    pools = (list(_siblings(runs, run).values()) for run in (old, new))
    pool = next((Side(list(map(examples, own))) for own in pools if own[1:]), None)
    found = judged(after, before, pool)
    return Comparison(
        old,
        new,
        (float(before.scores.mean()), float(after.scores.mean())),
        ([run.seed for run in members[0]], [run.seed for run in members[1]]),
        changes.changed(old, new),
        found.difference,
        found.interval,
        found.verdict,
        None if found.covers_seeds else f"gridmedal compare {task} {old.id} {new.id} --seeds 3",
        _where(task, before, after),
    )
