"""What happens around the jobs: answering a request, withdrawing results, recording runs, and the closing lines."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from snakemake.logging import logger

from gridmedal.cache import record
from gridmedal.cache.job import Job
from gridmedal.engine import request
from gridmedal.engine.config import Config
from gridmedal.errors import exit_on_user_error
from gridmedal.experiments import last_request, recording
from gridmedal.workflow import edges
from gridmedal.workflow.command_line import CommandLine
from gridmedal.workflow.execution import Execution
from gridmedal.workflow.expected_runs import ExpectedRuns
from gridmedal.workflow.graph import Graph
from gridmedal.workflow.targets import Targets


def _is_finished(job: Job) -> bool:
    """Look at the disk again, since a job tells of the cache as it was before the run."""
    now = record.read_verified(job.path)
    if now is None:
        return False
    return job.done or job.built is None or now.finished != job.built.finished


def _time_of(log: Path) -> int:
    return log.stat().st_mtime_ns if log.exists() else 0


class Hooks:
    def __init__(
        self, config: Config, execution: Execution, graph: Graph, targets: Targets, command_line: CommandLine
    ) -> None:
        self._config, self._execution, self._graph, self._targets = config, execution, graph, targets
        self._command_line, self._runs = command_line, ExpectedRuns(config, graph)
        self._swept_recipe: str | None = None
        self._requested: list[Job] = []
        self._trainings = 0
        self._logs_at_the_start: dict[Path, int] = {}
        # Snakemake calls no hook when there is nothing to do. The console calls this when it closes.
        logger.info("", extra={"closing_words": targets.closing_lines})

    def requested(self, _: Any) -> list[str]:
        """Give the `input:` of the rule that `engine/request.py` asks for."""
        asked = request.read_request()
        if asked is None:
            return []
        with exit_on_user_error():
            self._requested = [self._graph.job(rule, **wildcards) for rule, wildcards in asked.jobs]
            pending = {job for requested in self._requested for job in requested.pending()}
            self._trainings = len({job.identity for job in pending if job.trains and not job.cached_equivalent})
        self._swept_recipe = asked.swept_recipe
        self._execution.side_by_side = max(1, min(asked.side_by_side, self._trainings))
        self._answer({job for job in self._requested if job.done}, {})
        return [str(job.stamp) for job in self._requested]

    def _answer(self, finished: set[Job], runs: Mapping[Job, str]) -> None:
        jobs = [
            request.AnsweredJob(str(job.path), job.spec().paths, job.data, job in finished, runs.get(job))
            for job in self._requested
        ]
        request.write_answer(request.Answer(jobs, self._trainings))

    def _all_jobs(self) -> list[Job]:
        asked_for = [*self._targets.jobs.values(), *self._requested]
        return list(dict.fromkeys(job for last in asked_for for job in last.lineage()))

    def start(self) -> None:
        edges.date_markers_back()
        self._execution.lift_the_limit_on_job_starts()
        logs = [self._config.results / "logs" / f"{job.name}.log" for job in self._all_jobs()]
        self._logs_at_the_start = {log: _time_of(log) for log in logs}
        with exit_on_user_error():
            self._expect_runs()
        for line in self._targets.withdraw_stale() if self._targets.jobs else ():
            logger.info(line)
        if not self._targets.jobs and all(map(self._runs.is_holdout_score, self._requested)):
            logger.info(f"{self._trainings} training{'' if self._trainings == 1 else 's'} to start.")

    def _expect_runs(self) -> None:
        recording.complete_leftovers(self._config.results)
        behind_targets = {job for last in self._targets.jobs.values() for job in last.lineage()}
        for job in filter(self._runs.is_holdout_score, self._all_jobs()):
            self._runs.expect(job, asked_for=job in behind_targets, swept_recipe=self._swept_recipe)
        if not self._requested:
            for task in {task for result in self._targets.jobs for task in result.tasks}:
                last_request.remember(self._config.results, task, self._command_line.files, self._command_line.words)

    def finish(self) -> None:
        with exit_on_user_error():
            runs = self._runs.complete()
        if self._requested:
            self._answer(set(filter(_is_finished, self._requested)), runs)
        for line in self._targets.withdraw_superseded():
            logger.info(line)

    def fail(self) -> None:
        """Repeat each failed stage's message as the last thing on the console."""
        self.finish()
        written = [log for log, before in self._logs_at_the_start.items() if _time_of(log) not in (0, before)]
        messages = [log.read_text(errors="replace").partition("\nerror: ")[2].strip() for log in written]
        for message in filter(None, dict.fromkeys(messages)):
            print(f"\nerror: {message}", file=sys.stderr)
