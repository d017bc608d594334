"""The table of a task's runs: a record of the ideas that were kept and of those that were dropped."""

from datetime import datetime

import pandas as pd

from gridmedal.experiments import baselines, changes
from gridmedal.experiments.history import Run

COLUMNS = [
    "id",
    "name",
    "time",
    "recipe",
    "seed",
    "data",
    "score",
    "interval",
    "baseline",
    "gain",
    "outcome",
    "changed",
]


def _outcomes(runs: list[Run], baseline_of: dict[Run, Run | None]) -> dict[Run, str]:
    """On each holdout, the run last asked for is `current`, and those that it came from were `kept`."""
    selected = sorted((run for run in runs if not run.is_auxiliary), key=lambda run: run.last_asked)
    outcomes = dict.fromkeys(selected, "dropped")
    for current in {run.holdout: run for run in selected}.values():
        outcomes[current], earlier = "current", baseline_of[current]
        while earlier and outcomes.get(earlier, "dropped") == "dropped":
            outcomes[earlier], earlier = "kept", baseline_of[earlier]
    return outcomes


def as_table(runs: list[Run]) -> pd.DataFrame:
    baseline_of = baselines.of_each(runs)
    outcomes, rows = _outcomes(runs, baseline_of), []
    for run in runs:
        facts, baseline = run.facts, baseline_of[run]
        if baseline:
            gain = facts.score - baseline.facts.score if run.metric == baseline.metric else None
            against = [baseline.id, gain, outcomes.get(run, ""), changes.summarise(baseline, run)]
        else:
            against = [None, None, outcomes.get(run, ""), "the first" if run == runs[0] else "other data or holdout"]
        time = datetime.fromtimestamp(facts.time).isoformat(" ", "seconds")
        rows.append(
            [run.id, run.name, time, run.recipe, run.seed, facts.data.kind, facts.score, facts.interval, *against]
        )
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"seed": "Int64", "gain": float})
    fixed = baselines.fixed(runs)
    table.attrs["fixed_baseline"] = fixed.id if fixed else None
    return table
