"""The results that this run was asked for, and those that it must withdraw because they are out of date."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from gridmedal.cache import record, store
from gridmedal.cache.job import Job
from gridmedal.errors import UserError, exit_on_user_error
from gridmedal.workflow import claims, edges
from gridmedal.workflow.results import Result, Results, trainings_behind


class Targets:
    def __init__(self, results: Results) -> None:
        self._results = results
        self.jobs: dict[Result, Job] = {}
        """Filled in as Snakemake asks for the inputs of each result."""
        self._serving_until_replaced: dict[Result, str] = {}
        self._tasks: set[str] = set()
        self._stale: list[Result] | None = None

    def inputs(self, result: Result) -> Callable[[Any], list[str]]:
        """Make the input function of the rule that publishes `result`."""

        def inputs(_: Any) -> list[str]:
            with exit_on_user_error():
                job = self.jobs[result] = self._results.job(result)
                if not self._tasks.issuperset(result.tasks):
                    self._tasks.update(result.tasks)
                    self._stale = None
                models = list(self._results.models_behind(result))
                # With nothing to do, Snakemake calls no hook. So while anything must be withdrawn, this has to run.
                current = all(map(self._results.is_current, [result, *models])) and not self._stale_results()
                model_paths = [str(model.paths[0]) for model in models]
                return [
                    *edges.stamps_of([job], result.paths[0], current),
                    *(map(ancient, model_paths) if current else model_paths),
                    *edges.rerun_marker(result.paths, needed=not current),
                ]

        return inputs

    def spec(self, result: Result) -> Callable[[Any, Any], str]:
        # It takes `input`, because Snakemake then does not compare it with its earlier value.
        return lambda wildcards, input: self._results.spec(result)

    def _is_stale(self, result: Result) -> bool:
        results, shown = self._results, result.copies.shown
        if shown is None:
            return False
        # A task that this run is not about is judged only if the same command-line options made its result.
        judged = [
            task for task in result.tasks if task in self._tasks or shown.options.get(task) == results.options[task]
        ]
        with suppress(UserError, OSError):
            if not judged or (result.for_practice is False and results.uses_practice_data(result)):
                return False  # A practice run leaves a real model and submission alone.
            if len(judged) == len(result.tasks):
                return not result.names(results.job(result))
            # It is the report of all tasks, of which only some sections can be judged.
            sections = [results.config.tasks[task].section_job() for task in judged]
            return any(results.graph.job(rule, **wildcards).name not in shown.records for rule, wildcards in sections)
        return not self._tasks.isdisjoint(judged)

    def _stale_results(self) -> list[Result]:
        if self._stale is None:
            self._stale = [result for result in self._results.all.values() if self._is_stale(result)]
        return self._stale

    def _withdraw(self, result: Result) -> Iterator[str]:
        shown = result.copies.shown
        yield from result.copies.withdraw()
        if result not in self.jobs:
            yield f"Withdrew {result.paths[0]}, which was out of date."
            path, file = next(iter(result.copies.paths.items()))
            original = self._results.config.results / "cache" / shown.artifact / file if shown else None
            if result.is_hand_in and original and original.exists():
                yield f"  To bring it back from the cache: {shlex.join(['cp', str(original), path])}"

    def withdraw_stale(self) -> Iterator[str]:
        """Do this before any job, so that a task's paths never mix two data sets, recipes or versions."""
        claims.claim(self._results.config.results, [result.name for result in self.jobs])
        in_use = claims.of_other_workflows(self._results.config.results)
        for result in self._stale_results():
            if result.name in in_use:
                continue
            with store.locked(Path(result.copies.record_file)):
                if result.is_model and result in self.jobs and (shown := result.copies.shown):
                    self._serving_until_replaced[result] = shown.artifact
                else:
                    yield from self._withdraw(result)
        for result in self.jobs:
            if result.is_folder:  # Snakemake empties a folder before its job.
                yield from result.copies.rescue()

    def withdraw_superseded(self) -> Iterator[str]:
        """Do this after the jobs. It takes what a rebuilt stage superseded, and a model whose successor failed.

        What another workflow has published meanwhile stays.
        """
        claims.release(self._results.config.results)
        for result in self._results.all.values():
            if result.copies.shown and not self._tasks.isdisjoint(result.tasks) and self._results.applies(result):
                with store.locked(Path(result.copies.record_file)):
                    shown, earlier = result.copies.shown, self._serving_until_replaced.get(result)
                    not_replaced = shown and shown.artifact == earlier and earlier != self.jobs[result].name
                    if not_replaced or result.copies.are_superseded():
                        yield from self._withdraw(result)

    def closing_lines(self) -> Iterator[str]:
        """Yield a line for each result that is there, with its score, its data and its path. Models come first."""
        for result, job in sorted(self.jobs.items(), key=lambda pair: not pair[0].is_model):
            built, shown = record.read(job.path), result.copies.shown
            if built:
                headline = f"{built.notes['headline']}, " if "headline" in built.notes else ""
                if shown and shown.artifact == job.name and result.paths[0].exists():
                    yield f"{headline}{job.data} data: {result.paths[0]}"
                else:
                    yield f"{headline}{job.data} data: {job.path}. {result.paths[0]} does not show it now."
                if "warning" in built.notes:
                    yield f"  Warning: {built.notes['warning']}"
                if result.is_hand_in and result.for_practice is not None and job.data != "official":
                    yield f"  The contest cannot take this file: it is for {job.data} data, not for the contest's."
        trainings = {training for job in self.jobs.values() for training in trainings_behind(job)}
        for name, task in self._results.config.tasks.items():
            records = [record.read(training.path) for training in trainings if training.task == name]
            yield from task.closing_advice([found for found in records if found])
