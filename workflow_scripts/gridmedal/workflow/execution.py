"""How and where a job runs: its Python, environment, threads, resources and device. None of it names an artifact."""

import json
import math
import os
import shlex
import sys
from pathlib import Path
from typing import Any

from snakemake.settings.types import DeploymentMethod
from snakemake.utils import available_cpu_count

from gridmedal.cache.pins import pins_of
from gridmedal.common.own_files import PACKAGE
from gridmedal.engine.config import Config

FORCED = "GRIDMEDAL_FORCED"
DEFAULT_JOBS_IN_SECONDS = (100, 1)
"""Snakemake's own `--max-jobs-per-timespan`."""
KEEP_FREED_MEMORY = "MALLOC_MMAP_THRESHOLD_=33554432 MALLOC_TRIM_THRESHOLD_=268435456 MALLOC_TOP_PAD_=268435456"
"""Without these, glibc hands a training step's buffers back to the kernel each time, and has to fault them in again.

The lanes' own heaps ignore the threshold for trimming. Only the padding keeps them.
"""


class Execution:
    """Snakemake learns its executor only after it has read the rules, so most of this is asked job by job."""

    def __init__(self, workflow: Any, config: Config) -> None:
        self._workflow, self._config = workflow, config
        self._wants_cuda = config.gpu or config.device.startswith("cuda")
        self.side_by_side = 1
        """How many trainings should share the cores."""
        self.in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        if self._wants_cuda and self.in_conda:
            # A login node has no driver, and conda would refuse to install for one.
            driver = pins_of(self._file("cuda")).get("cuda-version", "").lstrip("=")
            os.environ.setdefault("CONDA_OVERRIDE_CUDA", driver)

    @property
    def on_node(self) -> bool:
        """Whether this Snakemake is a cluster's job."""
        return bool(self._workflow.remote_exec)

    @property
    def on_cluster(self) -> bool:
        return self.on_node or bool(self._workflow.non_local_exec)

    def lift_the_limit_on_job_starts(self) -> None:
        """Snakemake's default limit spares a cluster. Its timer would keep a local run alive for a further second."""
        limit = self._workflow.scheduling_settings.max_jobs_per_timespan
        if not self.on_cluster and limit and (limit.max_jobs, limit.timespan) == DEFAULT_JOBS_IN_SECONDS:
            self._workflow.scheduler.job_rate_limiter = None

    def trains(self, rule: str) -> bool:
        return any(rule == task.training_rule for task in self._config.tasks.values())

    def forced(self) -> list[str]:
        """List the rules and files of `--forcerun`, or "*" for `--forceall`.

        A cluster's job is not given these options, so it inherits them through the environment.
        """
        if not self.on_node:
            settings = self._workflow.dag_settings
            os.environ[FORCED] = json.dumps(["*"] if settings.forceall else sorted(map(str, settings.forcerun)))
        return list(json.loads(os.environ.get(FORCED, "[]")))

    @property
    def python(self) -> str:
        """The command that runs a module of this copy of the package, in the job's environment."""
        python = ["python", "-I"] if self.in_conda else [sys.executable, "-P"]
        return shlex.join([*python, str(PACKAGE / "cache/launch.py")])

    @property
    def python_keeping_memory(self) -> str:
        return f"env {KEEP_FREED_MEMORY} {self.python}"

    def _file(self, name: str) -> Path:
        return Path(self._workflow.basedir, "envs", f"{name}.yaml")

    def environment_file(self, rule: str) -> Path:
        return self._file("cuda" if self._wants_cuda and (self.trains(rule) or not self.on_cluster) else "cpu")

    def environment(self, wildcards: Any) -> str:
        return str(self.environment_file(getattr(wildcards, "stage", "")))

    def all_cores(self, _: Any) -> int:
        return self._config.cluster_threads if self.on_cluster else int(self._workflow.cores)

    def shared_cores(self, wildcards: Any) -> int:
        """All cores, or a share of them while a sweep has several trainings to run side by side."""
        if self.on_cluster:
            return self.all_cores(wildcards)
        return max(self.one_core(wildcards), self.all_cores(wildcards) // self.side_by_side)

    def one_core(self, _: Any) -> int:
        """One real core's share of `--cores`, which may be more than the machine has."""
        return 1 if self.on_cluster else math.ceil(int(self._workflow.cores) / available_cpu_count())

    def real_threads(self, wildcards: Any, threads: int) -> int:
        return threads if self.on_cluster else max(1, min(threads // self.one_core(wildcards), available_cpu_count()))

    def device(self, wildcards: Any, threads: int) -> str:
        """On a cluster only training has the GPU. It takes `threads` so that Snakemake does not rerun for a change."""
        return "cpu" if self.on_cluster and not self.trains(wildcards.stage) else self._config.device

    def resources(self, mem_mb: int, runtime: int, gpu: bool = False) -> dict[str, Any]:
        """`gpu`: it asks for one where the configuration says so."""
        config, on_gpu = self._config, gpu and self._config.gpu
        optional: dict[str, Any] = {
            "slurm_account": config.slurm_account,
            "slurm_partition": (on_gpu and config.slurm_gpu_partition) or config.slurm_partition,
        }
        if on_gpu and "-" in (config.gpu_model or ""):  # The plugin's own `gpu_model` takes no hyphen.
            optional |= {"nodes": 1, "slurm_extra": f"--gpus-per-node={config.gpu_model}:1"}
        elif on_gpu:
            optional |= {"gpu": 1, "gpu_model": config.gpu_model}
        return {"mem_mb": mem_mb, "runtime": runtime, **{name: value for name, value in optional.items() if value}}
