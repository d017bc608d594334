"""Runs: one folder for each holdout score, in `results/runs/TASK/ID`. It appears whole, by one rename."""

import re
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct, field

from gridmedal.cache.record import Reads
from gridmedal.common import atomic, typed_json
from gridmedal.common.digests import digest
from gridmedal.engine.task import task_class
from gridmedal.errors import UserError
from gridmedal.experiments.sources import Sources

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
FILE, EXAMPLES = "run.json", "examples.parquet"
NAME, AUXILIARY, ASKED, SWEPT = "name.txt", "aside", "asked.json", "swept.json"
"""These four may change later. The two above never do."""
BOOTSTRAP = "gridmedal.common.intervals"
"""Every scoring stage uses this module, but it decides neither a score nor a verdict."""


class RunData(Struct):
    kind: str
    path: str | None
    absolute_path: str | None
    content: list[str]
    """Hashes of the training set."""
    practice: dict[str, Any]
    """The keys of `config.yaml` that generate practice data."""
    supplied: list[str] | None = None
    """Hashes of the user's files that the training set is made from."""


class Versioned(Struct):
    format_version: int


class RunFacts(Struct, kw_only=True):
    """`run.json`. A field that older runs lack has a default."""

    format_version: int = FORMAT_VERSION
    task: str
    recipe: str
    time: float
    score: float
    interval: list[float]
    settings: dict[str, Any]
    fold: tuple[int, int] | None
    code: dict[str, str]
    read: Reads
    data: RunData
    source: str = ""
    """Its name in `Sources`."""
    metric: list[str] = field(default_factory=list)
    """The modules of `code` that compute the score from the predictions."""
    machine: dict[str, str] = field(default_factory=dict)
    """The device, the precision and the library versions of its trainings."""


class Asked(Struct):
    """The user asked for this very run, as the selected recipe."""

    time: float
    """When they last did."""
    recipe: str
    baseline: str | None
    """The run that it came from, when they first did."""


class Swept(Struct):
    """It competed in a sweep, so its score may have been picked for its luck."""

    origin: dict[str, Any]
    """The settings of the recipe that was swept."""
    won: bool = False


@dataclass(frozen=True, eq=False)
class Run:
    folder: Path
    facts: RunFacts
    metric_of_its_task: tuple[str, ...] = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"<run {self.id}: {self.recipe}, {self.facts.score:.4g} on {self.facts.data.kind} data>"

    @cached_property
    def id(self) -> str:
        return self.folder.name

    @property
    def name(self) -> str | None:
        return (self.folder / NAME).read_text("utf-8") if (self.folder / NAME).exists() else None

    @cached_property
    def is_auxiliary(self) -> bool:
        """Whether it was made only for a sweep, for further seeds, or to stand beside the selected recipe."""
        return (self.folder / AUXILIARY).exists()

    @cached_property
    def asked(self) -> Asked | None:
        return typed_json.read(self.folder / ASKED, Asked)

    @cached_property
    def swept(self) -> Swept | None:
        return typed_json.read(self.folder / SWEPT, Swept)

    @property
    def last_asked(self) -> float:
        return self.asked.time if self.asked else self.facts.time

    @property
    def recipe(self) -> str:
        return self.asked.recipe if self.asked else self.facts.recipe

    @property
    def seed(self) -> int | None:
        return self.facts.settings.get("seed")

    @property
    def is_random(self) -> bool:
        """A model is taken to be random unless it says otherwise."""
        return self.seed is not None or not self.facts.settings.get("deterministic")

    @cached_property
    def holdout(self) -> str:
        """Runs can be compared only if this, and their rows, are the same."""
        return digest([self.facts.data.content, self.facts.fold])

    @cached_property
    def version(self) -> str:
        """The same for runs that differ in their seed and their fold alone."""
        settings = {key: value for key, value in self.facts.settings.items() if key != "seed"}
        return digest([self.facts.data.content, settings, self.facts.code, self.facts.read])

    @property
    def family(self) -> tuple[str, str]:
        """The same for runs that differ in their seed alone."""
        return self.version, self.holdout

    @cached_property
    def metric(self) -> dict[str, str]:
        modules = {*self.facts.metric, *self.metric_of_its_task} - {BOOTSTRAP}
        return {name: value for name, value in self.facts.code.items() if name in modules}

    def examples(self) -> "pd.DataFrame":
        import pandas as pd  # Slow to import, and the Snakefile does without.

        return pd.read_parquet(self.folder / EXAMPLES)

    @property
    def results(self) -> Path:
        return self.folder.parents[2]

    def source(self) -> dict[str, bytes]:
        return Sources(self.results).load(self.facts.source)


def read_runs(results: Path, task: str) -> list[Run]:
    """List a task's runs, oldest first. `recording.all_runs` first completes those that a closed terminal left."""
    described, runs = task_class(task), []
    for file in (results / "runs" / task).glob(f"[!.]*/{FILE}"):
        facts = typed_json.read(file, RunFacts)
        version = facts or typed_json.read(file, Versioned)
        if version and version.format_version > FORMAT_VERSION:
            raise UserError(f"{file} has format version {version.format_version}. Upgrade gridmedal to read it.")
        if facts is None:
            print(f"{file} is damaged, and is left out.", file=sys.stderr)
            continue
        facts.settings = described.upgrade_stored_settings(facts.settings)
        runs.append(Run(file.parent, facts, described.metric_modules))
    return sorted(runs, key=lambda run: (run.facts.time, run.id))


def find(runs: list[Run], wanted: str) -> Run:
    """Find a run by its name, its id, or the start of its id."""
    found = [run for run in runs if run.name == wanted] or [run for run in runs if wanted and run.id.startswith(wanted)]
    if len(found) != 1:
        problem = f"could be {' or '.join(run.id for run in found)}" if found else "is no run"
        raise UserError(f"'{wanted}' {problem}. `gridmedal runs TASK` lists their ids and names.")
    return found[0]


def give_name(runs: list[Run], run: Run, name: str) -> None:
    if not re.fullmatch(r"\w[\w .+-]{0,59}", name):
        raise UserError(f"{name!r} cannot be a run's name. Use up to 60 letters, digits, spaces and . + - _")
    if taken := [other for other in runs if other != run and name in (other.name, other.id)]:
        raise UserError(f"'{name}' already means the run {taken[0].id}. Choose another name.")
    atomic.write(run.folder / NAME, name.encode())


def mark_as_winner(run: Run) -> None:
    if run.swept:
        atomic.write(run.folder / SWEPT, typed_json.encode(Swept(run.swept.origin, won=True)).encode())
