"""Runs: one folder for each holdout score, in `results/runs/TASK/ID`. It appears whole, by one rename."""

import os
import re
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from gridmedal.cache import raw
from gridmedal.cache.record import Reads
from gridmedal.common import atomic, typed_json
from gridmedal.common.digests import digest
from gridmedal.engine.task import task_class
from gridmedal.errors import UserError
from gridmedal.experiments.sources import Sources

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
FILE, EXAMPLES, NAME, AUXILIARY = "run.json", "examples.parquet", "name.txt", "aside"


class RunData(Struct):
    kind: str
    path: str | None
    absolute_path: str | None
    content: list[str]
    """Hashes of the training set."""
    practice: dict[str, Any]
    """The keys of `config.yaml` that generate practice data."""


class Versioned(Struct):
    format_version: int


class RunFacts(Struct, kw_only=True):
    """`run.json`."""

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


@dataclass(frozen=True)
class Run:
    folder: Path
    facts: RunFacts

    def __hash__(self) -> int:
        return hash(self.folder)

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def name(self) -> str | None:
        return (self.folder / NAME).read_text("utf-8") if (self.folder / NAME).exists() else None

    @cached_property
    def is_auxiliary(self) -> bool:
        """Whether it was made only for a sweep, for further seeds, or to stand beside the selected recipe."""
        return (self.folder / AUXILIARY).exists()

    @property
    def seed(self) -> int | None:
        return self.facts.settings.get("seed")

    @cached_property
    def holdout(self) -> str:
        """Runs can be compared only if this, and their rows, are the same."""
        return digest([self.facts.data.content, self.facts.fold])

    @cached_property
    def family(self) -> str:
        """The same for runs that differ in their seed alone."""
        settings = {key: value for key, value in self.facts.settings.items() if key != "seed"}
        return digest([self.holdout, settings, self.facts.code, self.facts.read])

    def examples(self) -> "pd.DataFrame":
        import pandas as pd  # Slow to import, and the Snakefile does without.

        return pd.read_parquet(self.folder / EXAMPLES)

    def source(self) -> dict[str, bytes]:
        return Sources(self.folder.parents[2]).load(self.facts.source)


def store_run(results: Path, facts: RunFacts, examples: Path, source: Mapping[str, bytes], auxiliary: bool) -> str:
    """Return its id. The same score of the same code, settings and data is one run, however often it is asked for."""
    made_of = [facts.task, facts.settings, facts.fold, facts.code, facts.read, facts.data.content]
    folder = results / "runs" / facts.task / digest([made_of, raw.sha256(examples)])[:8]
    if not (folder / FILE).exists():
        facts.source = Sources(results).store(source)
        draft = folder.with_name(f".{folder.name}.{os.getpid()}")
        atomic.write(draft / EXAMPLES, examples.read_bytes())
        atomic.write(draft / FILE, typed_json.encode(facts, indent=1).encode())
        if auxiliary:
            (draft / AUXILIARY).touch()
        with suppress(OSError):  # Another workflow may have recorded it meanwhile.
            draft.rename(folder)
        shutil.rmtree(draft, ignore_errors=True)
    if not auxiliary:
        (folder / AUXILIARY).unlink(missing_ok=True)
    return folder.name


def all_runs(results: Path, task: str) -> list[Run]:
    """List a task's runs, oldest first."""
    upgrade_settings, runs = task_class(task).upgrade_stored_settings, []
    for file in (results / "runs" / task).glob(f"[!.]*/{FILE}"):
        version = typed_json.read(file, Versioned)
        if version and version.format_version > FORMAT_VERSION:
            raise UserError(f"{file} has format version {version.format_version}. Upgrade gridmedal to read it.")
        facts = typed_json.read(file, RunFacts)
        if facts is None:
            print(f"{file} is damaged, and is left out.", file=sys.stderr)
            continue
        facts.settings = upgrade_settings(facts.settings)
        runs.append(Run(file.parent, facts))
    return sorted(runs, key=lambda run: (run.facts.time, run.id))


def find(runs: list[Run], wanted: str) -> Run:
    """Find a run by its name, its id, or the start of its id."""
    found = [run for run in runs if run.name == wanted] or [run for run in runs if wanted and run.id.startswith(wanted)]
    if len(found) != 1:
        problem = f"could be {' or '.join(run.id for run in found)}" if found else "is no run"
        raise UserError(f"'{wanted}' {problem}. `gridmedal runs TASK` lists their ids and names.")
    return found[0]


def run_before(runs: list[Run], run: Run) -> Run | None:
    """Find the last earlier run on the same holdout. An auxiliary one counts only if there is no other."""
    earlier = [other for other in runs[: runs.index(run)] if other.holdout == run.holdout]
    other_seeds = [other for other in earlier if other.family == run.family]
    if run.is_auxiliary and other_seeds:
        return other_seeds[0]
    candidates = [other for other in earlier if not other.is_auxiliary] or earlier
    return candidates[-1] if candidates else None


def give_name(runs: list[Run], run: Run, name: str) -> None:
    if not re.fullmatch(r"\w[\w .+-]{0,59}", name):
        raise UserError(f"{name!r} cannot be a run's name. Use up to 60 letters, digits, spaces and . + - _")
    if taken := [other for other in runs if other != run and name in (other.name, other.id)]:
        raise UserError(f"'{name}' already means the run {taken[0].id}. Choose another name.")
    atomic.write(run.folder / NAME, name.encode())
