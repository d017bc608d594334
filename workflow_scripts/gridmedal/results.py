"""The documented paths under `results/`, and the job that each shows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from gridmedal.cache.job import Job
from gridmedal.config import Config
from gridmedal.cuties.plan import CutiesPlan
from gridmedal.robots.data.layout import TEST_SPLITS, score_name
from gridmedal.robots.plan import RobotsPlan

TASKS = ("cuties", "robots")
MODEL = "model.safetensors"


@dataclass(eq=False)
class Result:
    name: str
    tasks: tuple[str, ...]
    folder: Path
    inner_files: tuple[str, ...]
    job: Callable[[], Job]
    prefix: str = ""
    suffix: str = ""
    practice: bool | None = None
    """Whether it is only for practice data, or only for other data."""

    @property
    def files(self) -> dict[str, str]:
        """Documented path → file of the artifact."""
        return {
            str(self.folder / (self.prefix + name.replace(".", f"{self.suffix}.", 1))): name
            for name in self.inner_files
        }

    @property
    def record(self) -> Path:
        return self.folder / "records" / f"{self.name.removeprefix(f'{self.folder.name}_')}.json"


class Results:
    def __init__(self, config: Config) -> None:
        self.config = config

    @cached_property
    def cuties(self) -> CutiesPlan:
        return CutiesPlan(self.config)

    @cached_property
    def robots(self) -> RobotsPlan:
        return RobotsPlan(self.config)

    def page(self, *tasks: str) -> Job:
        sections = [getattr(self, task).section() for task in tasks]
        data = " and ".join(dict.fromkeys(section.data for section in sections))
        label = "_".join(tasks)
        return Job(
            self.config.results / "cache", data, "report", "gridmedal.report.page", label, {"sections": sections}
        )

    def _of(self, task: str, name: str, files: str, job: Callable[[], Job]) -> Result:
        return Result(f"{task}_{name}", (task,), self.config.results / task, tuple(files.split()), job)

    def _real_and_practice(
        self, task: str, name: str, file: str, job: Callable[[], Job], suffix: str = ""
    ) -> Iterator[Result]:
        def guarded(practice: bool) -> Job:
            getattr(self, task).require_practice(practice, file.replace(".", f"{suffix}.", 1))
            return job()

        for prefix in ("", "practice_"):
            result = self._of(task, prefix + name + suffix, file, partial(guarded, bool(prefix)))
            result.prefix, result.suffix, result.practice = prefix, suffix, bool(prefix)
            yield result

    def _robot_split(self, split: str) -> Iterator[Result]:
        yield self._of("robots", score_name(split), f"{score_name(split)}.json", lambda: self.robots.score(split))
        yield from self._real_and_practice(
            "robots", "predictions", "predictions.json", lambda: self.robots.predict(split), f"_{split}"
        )

    @cached_property
    def all(self) -> list[Result]:
        return [
            self._of(
                "cuties", "holdout", "holdout_dice.txt holdout_scores.parquet", lambda: self.cuties.score_holdout()
            ),
            self._of("cuties", "test", "test_dice.txt test_scores.parquet", lambda: self.cuties.score_test()),
            self._of("cuties", "ablation", "ablation.md", lambda: self.cuties.ablation()),
            *self._real_and_practice("cuties", "submission", "submission.csv.gz", lambda: self.cuties.submission()),
            *self._real_and_practice("cuties", "model", MODEL, lambda: self.cuties.final_model()),
            self._of("robots", "holdout", "holdout.json", lambda: self.robots.score("holdout")),
            *(result for split in TEST_SPLITS for result in self._robot_split(split)),
            self._of("robots", "ablation", "ablation.md", lambda: self.robots.ablation()),
            self._of("robots", "audit", "audit.md", lambda: self.robots.audit()),
            *self._real_and_practice("robots", "model", MODEL, lambda: self.robots.final_model()),
            *(self._of(task, "report", "report.html", partial(self.page, task)) for task in TASKS),
            Result("report", TASKS, self.config.results, ("report.html",), partial(self.page, *TASKS)),
        ]

    def models_beside(self, result: Result) -> Iterator[Result]:
        """The published models that `result` comes from. They are published with it."""
        models = (m for m in self.all if m.inner_files == (MODEL,) and m is not result and m.tasks[0] in result.tasks)
        for model in (m for m in models if m.practice == (getattr(self, m.tasks[0]).data == "practice")):
            # A model that was removed is not trained again just to be shown.
            if model.job() in ancestors(result.job()) and (model.job().built or not result.job().built):
                yield model


def ancestors(job: Job) -> Iterator[Job]:
    """The job and all that come before it, each once."""
    seen, pending = {job}, [job]
    while pending:
        yield (current := pending.pop())
        fresh = set(current.before) - seen
        seen |= fresh
        pending += fresh
