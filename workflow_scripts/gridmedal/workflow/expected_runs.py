"""Describe the run that each holdout score of this workflow will be. `experiments/recording.py` stores it."""

import os
import sys
import time
from pathlib import Path

import yaml

from gridmedal.cache.code import code_hashes, module_file
from gridmedal.cache.job import Job
from gridmedal.engine.config import Config
from gridmedal.engine.task import Task
from gridmedal.engine.variants import Variant
from gridmedal.errors import UserError
from gridmedal.experiments import recording, sources
from gridmedal.experiments.history import RunData, RunFacts, Swept
from gridmedal.workflow.graph import Graph


class ExpectedRuns:
    def __init__(self, config: Config, graph: Graph) -> None:
        """Make this once the rules have been read, and before any recipe is checked."""
        self._config, self._graph = config, graph
        self._imported_by_rules = [name for name in list(sys.modules) if not name.startswith("gridmedal.")]
        self._sources = sources.Sources(config.results)
        self._shared_source: dict[str, str] = {}
        self._written: dict[Job, tuple[Path, recording.Expected]] = {}

    def is_holdout_score(self, job: Job) -> bool:
        return job.task is not None and self._config.tasks[job.task].is_holdout_job(job.rule, job.wildcards)

    def _store_shared_source(self) -> dict[str, str]:
        """Store what any run needs: the workflow, the configuration, and the user's modules that the rules use."""
        roots = {name.partition(".")[0] for name in self._imported_by_rules}
        own_roots = {root for root in roots if module_file(root) or root in self._config.tasks}
        modules = {name for name in self._imported_by_rules if name.partition(".")[0] in own_roots}
        for script in self._graph.own_scripts():
            try:
                modules |= code_hashes([script]).keys()
            except UserError:  # It is not written yet, or half edited, and this run does not need it.
                modules.add(script)
        stored = self._sources.put_files(sources.workflow_files() | sources.own_modules_files(modules))
        written = yaml.safe_dump(self._config.as_written(), sort_keys=False)
        return stored | {"config.yaml": self._sources.put(written.encode())}

    def _describe(self, job: Job, task: Task, stages: list[Job]) -> RunFacts:
        data, recipe = self._graph.data[task.name], job.wildcards["recipe"]
        earlier_code = {module for stage in stages if stage is not job for module in stage.code}
        return RunFacts(
            task=task.name,
            recipe=recipe,
            time=0,
            score=0,
            interval=[],
            settings=task.recipe_settings(recipe),
            fold=Variant.parse(recipe).fold,
            code={module: value for stage in stages for module, value in stage.code.items()},
            read={},
            metric=sorted(job.code.keys() - earlier_code - code_hashes(task.deciding_modules).keys()),
            data=RunData(
                kind=data.kind(),
                path=str(data.path) if data.path else None,
                absolute_path=os.path.abspath(data.path) if data.path else None,
                content=[source.identity for source in data.training_set()],
                practice={key: value for key, value in task.as_written().items() if key == f"{task.name}_practice"},
                supplied=data.supplied_hashes() if data.path else None,
            ),
        )

    def expect(self, job: Job, asked_for: bool, swept_recipe: str | None) -> None:
        """Do this before the first job, because people edit on while a training runs."""
        assert job.task is not None
        task, training_set = self._config.tasks[job.task], self._graph.data[job.task].training_set()
        generators = {source.maker for source in training_set}
        stages = [stage for stage in job.lineage(with_checks=False) if stage not in generators]
        facts = self._describe(job, task, stages)
        self._shared_source = self._shared_source or self._store_shared_source()
        own_code = {module for stage in job.lineage() for module in stage.code}
        expected = recording.Expected(
            artifact=job.name,
            not_before=job.built.finished + 1e-6 if job.built and not job.done else 0,
            facts=facts,
            generated=[(source.maker.name, source.part) if source.maker else None for source in training_set],
            trainings=[stage.name for stage in stages if stage.trains],
            source=self._shared_source | self._sources.put_files(sources.own_modules_files(own_code)),
            asked_at=time.time() if asked_for and facts.recipe == task.recipe else None,
            swept=Swept(task.recipe_settings(swept_recipe)) if swept_recipe else None,
        )
        self._written[job] = recording.expect(self._config.results, expected), expected

    def complete(self) -> dict[Job, str]:
        """Return the id of each run whose score was built."""
        ids = {}
        for job, (file, expected) in self._written.items():
            if run := recording.complete(self._config.results, file, expected):
                ids[job] = run.id
            file.unlink(missing_ok=True)
        return ids
