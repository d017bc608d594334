"""What the rules ask of the plan. This is the only module that knows Snakemake."""

import json
import math
import shlex
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.logging import logger
from snakemake.settings.enums import RerunTrigger
from snakemake.settings.types import DeploymentMethod
from snakemake.utils import available_cpu_count

from gridmedal.cache import publish, record
from gridmedal.cache.code import PACKAGE
from gridmedal.cache.explain import why
from gridmedal.cache.job import Job
from gridmedal.config import checked_config
from gridmedal.errors import UserError, exit_on_user_error
from gridmedal.results import TASKS, Result, Results, ancestors
from gridmedal.robots.data.layout import score_name


class Wiring:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        with exit_on_user_error():
            self.config = checked_config(config)
        self._workflow, self._results = workflow, Results(self.config)
        self._jobs: dict[str, Job] = {}
        self._tasks: set[str] = set()
        self._logs_before: dict[Path, int] = {}
        self.results = {result.name: result for result in self._results.all}

    @property
    def python(self) -> str:
        """The command that runs a module of this copy of the package, in the job's environment."""
        in_conda = DeploymentMethod.CONDA in self._workflow.deployment_settings.deployment_method
        return shlex.join(
            [*(["python", "-I"] if in_conda else [sys.executable, "-P"]), str(PACKAGE / "cache/launch.py")]
        )

    def environment(self, trains: bool = False) -> str:
        wants_cuda = self.config.gpu or self.config.device.startswith("cuda")
        name = "cuda" if wants_cuda and (trains or not self._on_cluster()) else "cpu"
        return str(Path(self._workflow.basedir, "envs", f"{name}.yaml"))

    def _on_cluster(self) -> bool:
        return bool(self._workflow.non_local_exec or self._workflow.remote_exec)

    def all_cores(self, _: Any) -> int:
        return self.config.cluster_threads if self._on_cluster() else int(self._workflow.cores)

    def one_core(self, _: Any) -> int:
        """One real core's share of `--cores`, which may be more than the machine has."""
        return 1 if self._on_cluster() else math.ceil(int(self._workflow.cores) / available_cpu_count())

    def real_threads(self, wildcards: Any, threads: int) -> int:
        return min(threads // self.one_core(wildcards), available_cpu_count()) if not self._on_cluster() else threads

    def resources(self, mem_mb: int, runtime: int, trains: bool = False) -> dict[str, Any]:
        config, on_gpu = self.config, trains and self.config.gpu
        optional = {
            "slurm_account": config.slurm_account,
            "slurm_partition": (on_gpu and config.slurm_gpu_partition) or config.slurm_partition,
            "gpu": int(on_gpu),
            "gpu_model": on_gpu and config.gpu_model,
        }
        return {"mem_mb": mem_mb, "runtime": runtime, **{name: value for name, value in optional.items() if value}}

    def artifact(self, rule: str) -> str:
        return f"{self.config.results}/cache/{{stage,{rule}}}/{{key,[^/]+}}/{record.FILE}"

    def _planned(self, result: Result) -> Job:
        job = result.job()
        self._jobs |= {ancestor.name: ancestor for ancestor in ancestors(job)}
        return job

    def _job(self, wildcards: Any) -> Job:
        """A cluster job starts from its own output, so it may have to plan the results that lead to it."""
        name, failure = f"{wildcards.stage}/{wildcards.key}", ""
        for result in self.results.values():
            if name not in self._jobs and (wildcards.stage == "report" or wildcards.stage.startswith(result.tasks)):
                try:
                    self._planned(result)
                except UserError as error:
                    failure = failure or f" ({error})"
        if name not in self._jobs:
            sys.exit(f"error: {name} is not in the plan: code, settings or data changed during the run{failure}.")
        return self._jobs[name]

    def _is_forced(self, job: Job) -> bool:
        forced = {rule.name for rule in self._workflow.dag.forcerules}
        return bool(forced) and (job.rule in forced or any(map(self._is_forced, job.reads)))

    def _is_done(self, job: Job) -> bool:
        return job.built is not None and not job.outdated and not self._is_forced(job)

    def _edges(self, output: Path, current: bool, before: list[Job]) -> list[str]:
        """Inputs that make Snakemake run a job exactly when it is not `current`."""
        # An artifact's path already names its code, settings and inputs, so Snakemake's other triggers could only
        # add reruns. This is not left to a profile, which users replace; and it cannot be set before the DAG exists.
        self._workflow.dag_settings.rerun_triggers = frozenset([RerunTrigger.MTIME])
        if not current:
            if output.exists():
                self._workflow.dag.forcefiles.add(str(output))
            return [str(job.path / record.FILE) for job in before]
        # Rebuilding a removed input, or a newer time stamp, gives it nothing new.
        return [ancient(str(job.path / record.FILE)) for job in before if job.built]

    def inputs(self, wildcards: Any) -> list[str]:
        job = self._job(wildcards)
        log = self.config.results / "logs" / f"{job.name}.log"
        self._logs_before[log] = log.stat().st_mtime_ns if log.exists() else 0
        current = self._is_done(job)
        return self._edges(job.path / record.FILE, current, job.reads if current else job.before)

    def device(self, wildcards: Any) -> str:
        """On a cluster only training has the GPU."""
        return "cpu" if self._on_cluster() and not wildcards.stage.endswith("_train") else self.config.device

    def spec(self, wildcards: Any) -> str:
        return json.dumps(self._job(wildcards).spec())

    def why(self, wildcards: Any) -> str:
        return why(self._job(wildcards))

    def _is_current(self, result: Result) -> bool:
        job, shown = result.job(), publish.published_record(result.record)
        if (
            not job.built
            or not self._is_done(job)
            or (shown.get("artifact"), shown.get("data")) != (job.name, job.data)
        ):
            return False
        return len(publish.intact(job.built, result.files)) == len(result.files)

    def result_inputs(self, result: Result) -> Callable[[Any], list[str]]:
        def inputs(_: Any) -> list[str]:
            with exit_on_user_error():
                job = self._planned(result)
                self._tasks |= set(result.tasks)
                output = next(filter(Path.exists, map(Path, result.files)), result.record)
                models = list(self._results.models_beside(result))
                current = self._is_current(result) and all(map(self._is_current, models))
                # Never `ancient` for a job that must run: Snakemake skips all below an ancient input that it rebuilds.
                return [*self._edges(output, current, [job]), *(str(model.record) for model in models if not current)]

        return inputs

    def result_spec(self, result: Result) -> Callable[[Any], str]:
        def spec(_: Any) -> str:
            job = result.job()
            return json.dumps(
                {
                    "cache": str(job.cache),
                    "name": job.name,
                    "data": job.data,
                    "files": result.files,
                    "record_path": str(result.record),
                }
            )

        return spec

    def default_targets(self, _: Any) -> list[str]:
        """Each task's holdout score and submission, and the leaderboards whose labels are there."""
        with exit_on_user_error():
            cuties, robots = self._results.cuties, self._results.robots
            prefix = {plan.task: f"{plan.task}_{'practice_' * (plan.data == 'practice')}" for plan in (cuties, robots)}
            names = ["cuties_holdout", f"{prefix['cuties']}submission", "robots_holdout"]
            names += [f"{prefix['robots']}predictions_{split}" for split in robots.test_splits()]
            names += [f"robots_{score_name(split)}" for split in robots.test_splits(labelled=True)]
        return [path for name in names for path in self.results[name].files]

    def _is_stale(self, result: Result) -> bool:
        tasks = [task for task in result.tasks if task in self._tasks]
        if not tasks or result.practice == (getattr(self._results, tasks[0]).data != "practice"):
            return False  # A practice run leaves a real model and submission alone.
        with suppress(UserError):
            if result.tasks == TASKS:
                shown = publish.published_record(result.record).get("records", {})
                return any(getattr(self._results, task).section().name not in shown for task in tasks)
            return not self._is_current(result)
        return True

    def withdraw_stale_results(self) -> None:
        """A task's documented paths never mix two data sets, recipes or versions. The cache keeps the originals."""
        for result in self.results.values():
            if result.record.exists() and self._is_stale(result):
                for path in publish.withdraw(result.files, result.record):
                    logger.info(f"Withdrew {path}, which was out of date.")

    def show_errors(self) -> None:
        """Repeat each failed stage's message as the last thing on the console."""
        logs = [log for log, before in self._logs_before.items() if log.exists() and log.stat().st_mtime_ns != before]
        lines = (line for log in logs for line in log.read_text(errors="replace").splitlines())
        for message in dict.fromkeys(line for line in lines if line.startswith("error: ")):
            print(f"\n{message}", file=sys.stderr)
