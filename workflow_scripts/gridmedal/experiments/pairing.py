"""Choose the two runs of a comparison."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gridmedal.engine.config import load_config
from gridmedal.engine.request import Workflow
from gridmedal.engine.task import task_class
from gridmedal.errors import UserError
from gridmedal.experiments import baselines, history, last_request, recording
from gridmedal.experiments.history import Run


class Pair(NamedTuple):
    baseline: Run
    candidate: Run
    why: str
    """Why that is the baseline."""


def _candidate(task: str, changes: Mapping[str, Any], options: Sequence[str]) -> Run:
    """Score what the user last asked for, with the code and `config.yaml` as they are now."""
    results = load_config(**changes).results
    selects_something = bool(last_request.keys_of_the_task(task, changes)) or last_request.exists(results, task)
    if not selects_something and (runs := recording.all_runs(results, task)):
        latest = ([run for run in runs if not run.is_auxiliary] or runs)[-1]
        if not latest.facts.metric:
            print(
                f"An earlier gridmedal made these runs, so the candidate is the latest, {latest.id}. To judge the code "
                f"as it is now, first ask for {results / task / task_class(task).holdout_result}.",
                file=sys.stderr,
            )
            return latest
    given, changes = changes, last_request.apply(results, task, changes)
    described = load_config(**changes).tasks[task]
    target = results / task / described.holdout_result
    answer = Workflow(changes, options).ask([described.holdout_job(described.recipe)], also_build=target)
    if answer.error or not answer.jobs[0].run:
        raise UserError(answer.error or f"The workflow made no run. The logs are in {results}/logs/.")
    last_request.add(results, task, given)
    return next(run for run in recording.all_runs(results, task) if run.id == answer.jobs[0].run)


def choose_pair(task: str, named: Sequence[str], changes: Mapping[str, Any], options: Sequence[str]) -> Pair:
    results = load_config(**changes).results
    given = [history.find(recording.all_runs(results, task), name) for name in named]
    if len(given) == 2:
        return Pair(given[0], given[1], "named")
    candidate = _candidate(task, changes, options)
    if given and given[0] != candidate:
        return Pair(given[0], candidate, "named")
    runs = recording.all_runs(results, task)
    standing = baselines.fixed(runs)
    if standing and (standing == candidate or standing.holdout != candidate.holdout):
        problem = "is the candidate itself" if standing == candidate else "has other data or another holdout"
        raise UserError(
            f"The fixed baseline, {standing.id}, {problem}. "
            f"Change something, or free the baseline with `gridmedal runs {task} --clear-baseline`."
        )
    baseline = baselines.choose(runs, candidate)
    if baseline is None:
        on_this_data = " on this data and holdout" if any(run.holdout != candidate.holdout for run in runs) else ""
        raise UserError(
            f"There is only one {task} run{on_this_data}, {candidate.id}, with a score of {candidate.facts.score:.4g}. "
            "Change something, and compare again."
        )
    return Pair(baseline.run, candidate, baseline.why)
