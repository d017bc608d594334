"""Runs: one folder for each holdout score, in `results/runs/TASK/ID`. It appears whole, by one rename."""

import json
import os
import re
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from gridmedal.cache import reads, record
from gridmedal.common import atomic
from gridmedal.common.digests import digest
from gridmedal.config import TASKS, Config
from gridmedal.cuties.masking import in_todays_form
from gridmedal.errors import UserError
from gridmedal.experiments import sources
from gridmedal.variants import Variant

FORMAT_VERSION = 1
FILE, EXAMPLES, NAME, ASIDE = "run.json", "examples.parquet", "name.txt", "aside"


@dataclass(frozen=True)
class Run:
    folder: Path
    facts: dict[str, Any]

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def name(self) -> str | None:
        return (self.folder / NAME).read_text("utf-8") if (self.folder / NAME).exists() else None

    @property
    def aside(self) -> bool:
        """Made only for a sweep, for further seeds, or to stand beside the selected recipe."""
        return (self.folder / ASIDE).exists()

    @property
    def seed(self) -> int | None:
        return self.facts["settings"].get("seed")

    @property
    def holdout(self) -> list[Any]:
        """Runs can be compared only if this, and their rows, are the same."""
        return [self.facts["data"]["content"], self.facts["fold"]]

    @property
    def family(self) -> str:
        """The same for runs that differ in their seed alone."""
        settings = {key: value for key, value in self.facts["settings"].items() if key != "seed"}
        return digest([self.holdout, settings, self.facts["code"], self.facts["read"]])


def is_holdout_score(made: record.Record) -> bool:
    return EXAMPLES in made["files"] and made["name"].startswith(("cuties_score_holdout/", "robots_score/"))


def record_run(
    config: Config, task: str, variant: Variant, artifact: Path, made: record.Record, *, settings: Mapping[str, Any],
    code: Mapping[str, str], data: Mapping[str, Any], source: Mapping[str, bytes], aside: bool,
) -> str:  # fmt: skip
    """The same score of the same code, settings and data is one run, however often it is asked for."""
    read, path = record.all_reads(made), data["path"]
    facts = {"format_version": FORMAT_VERSION, "task": task, "recipe": str(variant), "time": made["finished"]}
    facts |= {key: made["notes"][key] for key in ("score", "interval")}
    facts |= {"settings": settings, "fold": variant.fold, "code": code, "read": read}
    facts["data"] = {**data, "path": path and str(path), "absolute_path": path and os.path.abspath(path)}
    facts["data"]["practice"] = config.model_dump(include={f"{task}_practice"})
    known = [facts[key] for key in ("task", "settings", "fold", "code", "read")]
    folder = config.results / "runs" / task / digest([known, data["content"], made["files"][EXAMPLES]])[:8]
    if not (folder / FILE).exists():
        unchanged = read.keys() - reads.changed(read)
        written = {"config.yaml": yaml.safe_dump(config.as_written(), sort_keys=False).encode()}
        facts["source"] = sources.Sources(config.results).store({**sources.files_read(unchanged), **source, **written})
        draft = folder.with_name(f".{folder.name}.{os.getpid()}")
        atomic.write(draft / EXAMPLES, (artifact / EXAMPLES).read_bytes())
        atomic.write(draft / FILE, json.dumps(facts, indent=1).encode())
        if aside:
            (draft / ASIDE).touch()
        with suppress(OSError):  # Another workflow may have recorded it meanwhile.
            draft.rename(folder)
        shutil.rmtree(draft, ignore_errors=True)
    if not aside:
        (folder / ASIDE).unlink(missing_ok=True)
    return folder.name


def all_runs(results: Path, task: str) -> list[Run]:
    """Oldest first."""
    if task not in TASKS:
        raise UserError(f"There is no task '{task}'. Choose {' or '.join(TASKS)}.")
    runs = []
    for file in (results / "runs" / task).glob(f"[!.]*/{FILE}"):
        try:
            facts = json.loads(file.read_bytes())
            newer = facts["format_version"] > FORMAT_VERSION
        except (ValueError, KeyError, TypeError):
            print(f"{file} is damaged, and is left out.", file=sys.stderr)
            continue
        if newer:
            raise UserError(f"{file} has format version {facts['format_version']}. Upgrade gridmedal to read it.")
        if task == "cuties":
            facts["settings"] = in_todays_form(facts["settings"])
        runs.append(Run(file.parent, facts))
    return sorted(runs, key=lambda run: (run.facts["time"], run.id))


def find(runs: list[Run], wanted: str) -> Run:
    """By its name, its id, or the start of its id."""
    found = [run for run in runs if run.name == wanted] or [run for run in runs if wanted and run.id.startswith(wanted)]
    if len(found) != 1:
        problem = f"could be {' or '.join(run.id for run in found)}" if found else "is no run"
        raise UserError(f"'{wanted}' {problem}. `gridmedal runs TASK` lists their ids and names.")
    return found[0]


def before(runs: list[Run], run: Run) -> Run | None:
    """The last earlier run on the same holdout. One made aside counts only if there is no other."""
    earlier = [other for other in runs[: runs.index(run)] if other.holdout == run.holdout]
    siblings = [other for other in earlier if run.aside and other.family == run.family]
    return next(reversed(siblings[:1] or [other for other in earlier if not other.aside] or earlier), None)


def give_name(runs: list[Run], run: Run, name: str) -> None:
    if not re.fullmatch(r"\w[\w .+-]{0,59}", name):
        raise UserError(f"{name!r} cannot be a run's name. Use up to 60 letters, digits, spaces and . + - _")
    if taken := [other for other in runs if other != run and name in (other.name, other.id)]:
        raise UserError(f"'{name}' already means the run {taken[0].id}. Choose another name.")
    atomic.write(run.folder / NAME, name.encode())
