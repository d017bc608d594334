"""The documented paths under `results/`, and which job each of them shows."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gridmedal.cache.job import Job
from gridmedal.cache.publish import WHOLE_FOLDER, Copies, Shown
from gridmedal.common import typed_json
from gridmedal.common.digests import digest
from gridmedal.engine.config import Config
from gridmedal.engine.task_data import PRACTICE
from gridmedal.errors import UserError, exit_on_user_error
from gridmedal.workflow.graph import Graph
from gridmedal.workflow.rule_inputs import MadeBy

PREFIX = f"{PRACTICE}_"


@dataclass(eq=False)
class Result:
    name: str
    tasks: tuple[str, ...]
    copies: Copies
    source: MadeBy
    for_practice: bool | None
    """True if it is only for practice data, False if only for other data, and None if for any."""
    is_model: bool
    is_hand_in: bool

    @property
    def paths(self) -> list[Path]:
        return [Path(path) for path in self.copies.paths]

    @property
    def is_folder(self) -> bool:
        return WHOLE_FOLDER in self.copies.paths.values()

    def names(self, job: Job) -> bool:
        """Tell whether its record says that it comes from that job, as the job is now."""
        shown = self.copies.shown
        if shown is None or (shown.artifact, shown.data) != (job.name, job.data):
            return False
        return not self.copies.are_superseded()


def trainings_behind(job: Job) -> set[Job]:
    return {other for other in job.lineage(with_checks=False) if other.trains}


class Results:
    def __init__(self, graph: Graph, config: Config, changes: Mapping[str, Any]) -> None:
        """`changes` are the keys that the command line set."""
        self.graph, self.config = graph, config
        self.all: dict[str, Result] = {}
        self.options = {
            task: digest({key: value for key, value in changes.items() if key.startswith(task)})
            for task in config.tasks
        }

    def show(
        self,
        paths: str,
        source: MadeBy,
        name: str = "",
        file: str = "",
        model: bool = False,
        hand_in: bool = False,
        for_any_data: bool = False,
    ) -> None:
        """Make `paths` under `results/` copies of the artifact's files of the same names, or of its `file`.

        For a `model` or a `hand_in`, practice data takes a path with a prefix, unless the file is `for_any_data`.
        """
        relative, root = [Path(path) for path in paths.split()], self.config.results
        task = relative[0].parts[0] if relative[0].parts[0] in self.config.tasks else ""
        for for_practice in (False, True) if (model or hand_in) and not for_any_data else (None,):
            prefix = PREFIX if for_practice else ""
            originals = {str(root / path.with_name(prefix + path.name)): file or path.name for path in relative}
            if taken := [path for other in self.all.values() for path in other.copies.paths if path in originals]:
                raise SystemExit(f"error: {taken[0]} is shown twice. Remove one show(…), or choose another path.")
            own_name = prefix + (name or relative[0].name.partition(".")[0])
            if _full_name(task, own_name) in self.all:  # Such as holdout.parquet beside holdout.json.
                own_name = prefix + re.sub(r"\W", "_", str(relative[0].relative_to(task)))
            copies = Copies(str(root), originals, str(root / task / "records" / f"{own_name}.json"))
            tasks = (task,) if task else tuple(self.config.tasks)
            result = Result(_full_name(task, own_name), tasks, copies, source, for_practice, model, hand_in)
            self.all[result.name] = result

    def uses_practice_data(self, result: Result) -> bool:
        return self.graph.data[result.tasks[0]].kind() == PRACTICE

    def applies(self, result: Result) -> bool:
        """Tell whether it is the path for this run's kind of data."""
        return result.for_practice is None or result.for_practice == self.uses_practice_data(result)

    def job(self, result: Result) -> Job:
        if not self.applies(result):
            task, path = result.tasks[0], result.paths[0]
            other = path.with_name(path.name.removeprefix(PREFIX) if result.for_practice else PREFIX + path.name)
            raise UserError(
                f"This run uses {self.graph.data[task].kind()} data, so ask for {other}, or set {task}_data."
            )
        job = result.source.resolve({})
        if not isinstance(job, Job):
            raise UserError(f"{result.paths[0]} must be shown from one job. Give made_by(…) one rule, and no list.")
        return job

    def is_current(self, result: Result) -> bool:
        job = self.job(result)
        return bool(job.done and job.built and result.names(job) and result.copies.match(job.built))

    def models_behind(self, result: Result) -> Iterator[Result]:
        """Yield the models that `result` comes from. They are published with it."""
        job = self.job(result)
        trainings = trainings_behind(job)
        for model in self.all.values():
            is_its_model = model.is_model and model is not result and model.tasks[0] in result.tasks
            if trainings and is_its_model and self.applies(model):
                members = trainings_behind(self.job(model))
                # A model that was removed is not trained again just to be shown.
                if trainings >= members and (not job.done or all(member.built for member in members)):
                    yield model

    def default_targets(self, _: Any) -> list[str]:
        """List what a run without a target builds."""
        with exit_on_user_error():
            wanted = {
                self.config.results / name / f"{prefix}{file}"
                for name, task in self.config.tasks.items()
                for file in task.default_results(self.graph.data[name])
                for prefix in ("", PREFIX)
            }
            chosen = [result for result in self.all.values() if result.paths[0] in wanted and self.applies(result)]
            return [str(path) for result in chosen for path in result.paths]

    def spec(self, result: Result) -> str:
        """Encode what `cache/publish.py` needs."""
        job = self.job(result)
        options = {task: self.options[task] for task in result.tasks}
        return typed_json.encode([result.copies, Shown(job.name, job.data, options)])


def _full_name(task: str, name: str) -> str:
    return f"{task}_{name}" if task else name
