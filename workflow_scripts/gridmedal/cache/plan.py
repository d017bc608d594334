"""What the plans of both tasks share."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gridmedal.cache import record
from gridmedal.cache.job import Job, Source
from gridmedal.cache.publish import published_record
from gridmedal.errors import UserError


class Plan:
    """Builds one task's jobs on demand, so that one task's data never stands in the way of the other's."""

    task: str
    data: str
    maker: Job
    """The job that generates the data, where that is the replica or practice data."""

    def __init__(self, results: Path) -> None:
        self.results = results
        self._jobs: dict[str, Job] = {}

    def job(
        self,
        stage: str,
        label: str,
        inputs: Mapping[str, Job | Source | Sequence[Job]],
        settings: Mapping[str, Any] | None = None,
        plugins: Sequence[str] = (),
        waits_for: Sequence[Job] = (),
    ) -> Job:
        """A job of the rule TASK_STAGE."""
        modules = [f"gridmedal.{self.task}.{name}" for name in (f"stages.{stage}", *plugins)]
        job = Job(
            self.results / "cache", self.data, f"{self.task}_{stage}", modules[0], label, inputs, settings or {},
            modules[1:], waits_for,
        )  # fmt: skip
        return self._jobs.setdefault(job.name, job)

    def refuse_fallback(self) -> None:
        """Practice data must not silently stand in for data that has gone missing."""
        shown = (published_record(path) for path in self.results.glob(f"{self.task}/records/*.json"))
        cached = (published_record(path) for path in self.results.glob(f"cache/{self.task}_*/*/{record.FILE}"))
        for facts in (*shown, *cached):
            if facts.get("data", "practice") != "practice":
                raise UserError(
                    f"{self.task}_data is unset and data/ has nothing for it, but {self.results}/ holds results from "
                    f"{facts['data']} data. Set {self.task}_data to that data's path, or to `practice`."
                )

    def require_practice(self, wanted: bool, file: str) -> None:
        """A model or a submission from practice data never gets the path of a real one."""
        if wanted != (self.data == "practice"):
            name = file if wanted else f"practice_{file}"
            raise UserError(
                f"This run uses {self.data} data, so ask for {self.results / self.task / name}, "
                f"or set {self.task}_data."
            )
