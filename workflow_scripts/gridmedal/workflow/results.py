"""The documented paths under `results/`: which job each shows, and whether it still does."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from gridmedal.cache import record
from gridmedal.cache.job import Job
from gridmedal.cache.publish import Showcase
from gridmedal.common.digests import digest
from gridmedal.config import TASKS, Config
from gridmedal.errors import UserError, exit_on_user_error
from gridmedal.workflow import edges
from gridmedal.workflow.execution import trains
from gridmedal.workflow.graph import Graph, InputFunction, asked

PRACTICE, MODEL = "practice_", "model.safetensors"


@dataclass(eq=False)
class Result:
    name: str
    tasks: tuple[str, ...]
    showcase: Showcase
    source: InputFunction
    practice: bool | None
    """Whether it is only for practice data, or only for other data."""
    hand_in: bool

    @property
    def paths(self) -> list[Path]:
        return [Path(path) for path in self.showcase.paths]

    @property
    def is_folder(self) -> bool:
        return "." in self.showcase.paths.values()


def _trainings(job: Job) -> set[Job]:
    return {other for other in job.lineage(checks=False) if trains(other.rule)}


class Results:
    def __init__(self, graph: Graph, config: Config, options: Mapping[str, Any]) -> None:
        """`options` are the keys that the command line changed."""
        self._graph, self._config = graph, config
        self._options = {task: digest({k: v for k, v in options.items() if k.startswith(task)}) for task in TASKS}
        self.all: dict[str, Result] = {}
        self.requested: dict[Result, Job] = {}
        self._stale: list[Result] | None = None
        self._tasks: set[str] = set()

    def show(
        self,
        paths: str,
        source: InputFunction,
        name: str = "",
        file: str = "",
        apart: bool = False,
        hand_in: bool = False,
    ) -> None:
        """Copy the files of an artifact that are named like `paths`, or its `file`, to those paths under `results/`.

        With `apart`, practice data never takes the real path, but one with a prefix. Nor does it for a `hand_in`.
        """
        first = Path(paths.split()[0])
        task = first.parts[0] if first.parts[0] in TASKS else ""
        for practice in (False, True) if apart or hand_in else (None,):
            prefix, root = PRACTICE * bool(practice), self._config.results
            shown = {str(root / p.with_name(prefix + p.name)): file or p.name for p in map(Path, paths.split())}
            own = prefix + (name or first.name.partition(".")[0])
            showcase = Showcase(root, shown, root / task / "records" / f"{own}.json")
            full = f"{task}_{own}".lstrip("_")
            self.all[full] = Result(full, (task,) if task else TASKS, showcase, source, practice, hand_in)

    def _on_practice(self, result: Result) -> bool:
        return self._graph.data[result.tasks[0]]() == "practice"

    def _applies(self, result: Result) -> bool:
        return result.practice is None or result.practice == self._on_practice(result)

    def job(self, result: Result) -> Job:
        if not self._applies(result):
            task, path = result.tasks[0], result.paths[0]
            other = path.with_name(path.name.removeprefix(PRACTICE) if result.practice else PRACTICE + path.name)
            raise UserError(f"This run uses {self._graph.data[task]()} data, so ask for {other}, or set {task}_data.")
        job: Job = asked(result.source)[1]
        return job

    def paths_of(self, names: Callable[[], list[str]]) -> list[str]:
        """Where those results are shown for this run's data."""
        with exit_on_user_error():
            twins = (self.all.get(n) for name in names() for n in (name, name.replace("_", f"_{PRACTICE}", 1)))
            return [str(path) for result in twins if result and self._applies(result) for path in result.paths]

    def _names(self, result: Result, job: Job) -> bool:
        shown = result.showcase.shown
        return (shown.get("artifact"), shown.get("data")) == (job.name, job.data) and not result.showcase.is_overtaken()

    def _is_current(self, result: Result) -> bool:
        job = self.job(result)
        return bool(job.done and job.built and self._names(result, job) and result.showcase.shows(job.built))

    def _models_beside(self, result: Result, job: Job) -> Iterator[Result]:
        """The published models that `result` comes from. They are published with it."""
        trainings = _trainings(job)
        for model in self.all.values():
            if trainings and MODEL in model.showcase.paths.values() and model is not result:
                if model.tasks[0] not in result.tasks or not self._applies(model):
                    continue
                members = _trainings(self.job(model))
                # A model that was removed is not trained again just to be shown.
                if trainings >= members and (not job.done or all(member.built for member in members)):
                    yield model

    def inputs(self, result: Result) -> Callable[[Any], list[str]]:
        def inputs(_: Any) -> list[str]:
            with exit_on_user_error():
                job = self.requested[result] = self.job(result)
                if not self._tasks.issuperset(result.tasks):
                    self._tasks.update(result.tasks)
                    self._stale = None
                models = list(self._models_beside(result, job))
                # With nothing to do, Snakemake calls no hook. So while anything must be withdrawn, this is to do.
                current = all(map(self._is_current, [result, *models])) and not self.stale()
                beside = [str(model.paths[0]) for model in models]
                return [
                    *edges.toward([job], result.paths[0], current),
                    *self._graph.followers(job),
                    *(map(ancient, beside) if current else beside),
                    *edges.again(result.paths, needed=not current),
                ]

        return inputs

    def spec(self, result: Result) -> Callable[[Any, Any], str]:
        def spec(_: Any, input: Any) -> str:
            job, case = self.job(result), result.showcase
            facts = {"data": job.data, "options": {task: self._options[task] for task in result.tasks}}
            return json.dumps([str(case.results), case.paths, str(case.record_path), job.name, facts])

        return spec

    def _is_stale(self, result: Result) -> bool:
        """A result of a task that this run is not about is left alone if other command-line options made it."""
        made_with = result.showcase.shown.get("options", {})
        tasks = [task for task in result.tasks if task in self._tasks or made_with.get(task) == self._options[task]]
        with suppress(UserError, OSError):
            if not tasks or (result.practice is False and self._on_practice(result)):
                return False  # A practice run leaves a real model and submission alone.
            if len(tasks) == len(result.tasks):
                return not self._names(result, self.job(result))
            sections = (self._graph.job(f"{task}_section").name for task in tasks)
            return any(name not in result.showcase.shown.get("records", {}) for name in sections)
        return bool(self._tasks.intersection(tasks))

    def stale(self) -> list[Result]:
        if self._stale is None:
            self._stale = [r for r in self.all.values() if r.showcase.shown and self._is_stale(r)]
        return self._stale

    def make_way(self) -> Iterator[str]:
        """Before any job, so that a task's paths never mix two data sets, recipes or versions."""
        for result in self.stale():
            # A requested model serves until the new one takes its place.
            if result not in self.requested or MODEL not in result.showcase.paths.values():
                yield from self._withdraw(result)
        for result in self.requested:
            if result.is_folder:  # Snakemake empties a folder before its job.
                yield from result.showcase.rescue()

    def _withdraw(self, result: Result) -> Iterator[str]:
        yield from result.showcase.withdraw()
        if result not in self.requested:
            yield f"Withdrew {result.paths[0]}, which was out of date."

    def withdraw_overtaken(self) -> Iterator[str]:
        """After the jobs: what a rebuilt stage has overtaken, and a model whose successor did not come."""
        for result in self.all.values():
            shown, job = result.showcase.shown, self.requested.get(result)
            if not (shown and self._tasks.intersection(result.tasks) and self._applies(result)):
                continue
            if result.showcase.is_overtaken() or (job and shown.get("artifact") != job.name):
                yield from self._withdraw(result)

    def summary(self) -> Iterator[str]:
        """A line for each requested result that is there: its score, its data and its path."""
        for result, job in sorted(self.requested.items(), key=lambda pair: MODEL not in pair[0].paths[0].name):
            made = record.read(job.path)
            if made and result.showcase.shown.get("artifact") == job.name and result.paths[0].exists():
                notes = made["notes"] if isinstance(made["notes"], dict) else {}
                yield ", ".join(filter(None, [notes.get("headline"), f"{job.data} data"])) + f": {result.paths[0]}"
                if "warning" in notes:
                    yield f"  Warning: {notes['warning']}"
                if result.hand_in and job.data != "official":
                    yield f"  The contest cannot take this file: it is for {job.data} data, not for the contest's."
        trainings = (record.read(t.path) for job in self.requested.values() for t in _trainings(job))
        on_a_gpu = any(made and made["notes"].get("device", "cpu") != "cpu" for made in trainings)
        if on_a_gpu and self._config.cuties_recipe == "fast":
            yield "You have a GPU: `--config cuties_recipe=large` trains for longer, and scores higher."
