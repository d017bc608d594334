"""Turn each holdout score that the workflow makes into a run."""

import os

import yaml

from gridmedal.cache import reads, record
from gridmedal.cache.job import Job, Source
from gridmedal.engine.config import Config
from gridmedal.engine.variants import Variant
from gridmedal.errors import UserError
from gridmedal.experiments import history, sources
from gridmedal.workflow.graph import Graph


def _content_of(source: Source) -> str:
    built = record.read(source.maker.path) if source.maker else None
    return built.content_of(source.part) if built else source.identity


class Recorder:
    def __init__(self, config: Config, graph: Graph) -> None:
        self._config, self._graph = config, graph
        self._source: dict[str, bytes] = {}

    def remember_source(self) -> None:
        """Do this before the first job, because people edit on while a training runs."""
        self._source = sources.snapshot()
        self._source["config.yaml"] = yaml.safe_dump(self._config.as_written(), sort_keys=False).encode()

    def is_holdout_score(self, job: Job) -> bool:
        return job.task is not None and self._config.tasks[job.task].is_holdout_job(job.rule, job.wildcards)

    def _describe_data(self, name: str) -> history.RunData:
        data, practice_key = self._graph.data[name], f"{name}_practice"
        return history.RunData(
            kind=data.kind(),
            path=str(data.path) if data.path else None,
            absolute_path=os.path.abspath(data.path) if data.path else None,
            content=[_content_of(source) for source in data.training_set()],
            practice={key: value for key, value in data.task.as_written().items() if key == practice_key},
        )

    def record(self, job: Job, requested: bool) -> str:
        """Return the run's id. A `requested` score was made for a sweep or for further seeds."""
        assert job.task is not None
        task, recipe, built = self._config.tasks[job.task], job.wildcards["recipe"], record.read(job.path)
        if built is None or history.EXAMPLES not in built.files or "score" not in built.notes:
            raise UserError(f"{job.rule} is a holdout score, so it must end with `return write_holdout_score(…)`.")
        generators = {source.maker for source in self._graph.data[task.name].training_set()}
        stages = [stage for stage in job.lineage(with_checks=False) if stage not in generators]
        facts = history.RunFacts(
            task=task.name,
            recipe=recipe,
            time=built.finished,
            score=built.notes["score"],
            interval=built.notes["interval"],
            settings=task.recipe_settings(recipe),
            fold=Variant.parse(recipe).fold,
            code={module: value for stage in stages for module, value in stage.code.items()},
            read=built.all_reads,
            data=self._describe_data(task.name),
        )
        unchanged = facts.read.keys() - reads.changed(facts.read)
        source = sources.files_read(unchanged) | self._source
        auxiliary = requested or recipe != task.recipe
        return history.store_run(self._config.results, facts, job.path / history.EXAMPLES, source, auxiliary)
