"""What happens around the jobs: answering a request, withdrawing results, recording runs, and the closing words."""

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from snakemake.logging import logger

from gridmedal import request
from gridmedal.cache import record, reuse
from gridmedal.cache.job import Job, Source
from gridmedal.config import Config
from gridmedal.errors import exit_on_user_error
from gridmedal.experiments import history, sources
from gridmedal.variants import Variant
from gridmedal.workflow import edges
from gridmedal.workflow.data import Pets, Robots
from gridmedal.workflow.execution import Execution, trains
from gridmedal.workflow.graph import Graph
from gridmedal.workflow.recipes import Recipes
from gridmedal.workflow.results import Results


def _content(source: Source) -> str:
    made = source.maker and record.read(source.maker.path)
    return reuse.content(made, source.part) if made else source.identity


class Hooks:
    def __init__(
        self, config: Config, execution: Execution, graph: Graph, results: Results, recipes: Recipes,
        data: Mapping[str, Pets | Robots],
    ) -> None:  # fmt: skip
        self._config, self._execution, self._graph, self._results = config, execution, graph, results
        self._recipes, self._data = recipes, data
        self._request: dict[str, Any] = {}
        self._wanted: list[Job] = []
        self._trainings = 0
        self._logs: dict[Path, int] = {}
        self._source: dict[str, bytes] = {}
        # Snakemake calls no hook when there is nothing to do. The console calls this when it closes.
        logger.info("", extra={"closing_words": results.summary})

    def requested(self, _: Any) -> list[str]:
        """`input:` of the rule that `request.py` asks for."""
        if request.VARIABLE not in os.environ:
            return []
        self._request = json.loads(Path(os.environ[request.VARIABLE]).read_bytes())
        self._execution.side_by_side = self._request["side_by_side"]
        with exit_on_user_error():
            self._wanted = [self._graph.job(rule, **wildcards) for rule, wildcards in self._request["jobs"]]
            self._trainings = len(
                {j.identity for job in self._wanted for j in job.pending() if trains(j.rule) and not j.foreseen}
            )
        self._answer({}, [job.done for job in self._wanted])
        return [str(job.stamp) for job in self._wanted]

    def _answer(self, runs: Mapping[Job, str], done: list[bool]) -> None:
        jobs = [
            {
                "path": str(job.path),
                "inputs": job.spec()["paths"],
                "data": job.data,
                "done": ready,
                "run": runs.get(job),
            }
            for job, ready in zip(self._wanted, done, strict=True)
        ]
        answer = request.answer_file(Path(os.environ[request.VARIABLE]))
        answer.write_text(json.dumps({"jobs": jobs, "trainings": self._trainings}))

    def _jobs(self) -> list[Job]:
        return list(
            dict.fromkeys(j for job in (*self._results.requested.values(), *self._wanted) for j in job.lineage())
        )

    def start(self) -> None:
        edges.lower_markers()
        for job in self._jobs():
            log = self._config.results / "logs" / f"{job.name}.log"
            self._logs[log] = log.stat().st_mtime_ns if log.exists() else 0
        # Now, because people edit on while a training runs.
        self._source = sources.snapshot()
        for line in [] if self._wanted else self._results.make_way():
            logger.info(line)

    def _is_finished(self, job: Job) -> bool:
        """Afresh, since a job tells of the cache as it was before the run."""
        made = record.verified(job.path)
        return bool(made and (job.done or made["finished"] != (job.built or {}).get("finished")))

    def _record(self, job: Job, made: record.Record) -> str:
        task, name = job.rule.partition("_")[0], job.settings["recipe"]
        data, generators = self._data[task], {source.maker for source in self._data[task].training_set()}
        stages = [other for other in job.lineage(checks=False) if other not in generators]
        return history.record_run(
            self._config, task, Variant.named(name), job.path, made,
            settings=self._recipes.whole(task, name),
            code={module: value for stage in stages for module, value in stage.code.items()},
            data={"kind": job.data, "path": data.path, "content": [_content(s) for s in data.training_set()]},
            source=self._source,
            aside=bool(self._wanted) or name != self._config.shown(task)[0],
        )  # fmt: skip

    def finish(self) -> None:
        built = ((job, record.read(job.path)) for job in self._jobs())
        scores = [(job, made) for job, made in built if made and history.is_holdout_score(made)]
        runs = {job: self._record(job, made) for job, made in scores if self._is_finished(job)}
        if self._wanted:
            self._answer(runs, [self._is_finished(job) for job in self._wanted])
        for line in self._results.withdraw_overtaken():
            logger.info(line)

    def fail(self) -> None:
        """Repeat each failed stage's message as the last thing on the console."""
        self.finish()
        logs = [log for log, before in self._logs.items() if log.exists() and log.stat().st_mtime_ns != before]
        messages = (log.read_text(errors="replace").partition("\nerror: ")[2].strip() for log in logs)
        for message in filter(None, dict.fromkeys(messages)):
            print(f"\nerror: {message}", file=sys.stderr)
