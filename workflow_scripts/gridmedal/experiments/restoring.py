"""Write a run's workflow, code and configuration into a folder."""

import os
import shutil
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import yaml

from gridmedal.cache import reads
from gridmedal.common.user_files import require_empty
from gridmedal.engine.config import Config
from gridmedal.engine.task_data import PRACTICE
from gridmedal.errors import UserError
from gridmedal.experiments.history import Run


class Restored(NamedTuple):
    warnings: list[str]
    gives_its_score: bool


def data_keys(run: Run) -> dict[str, Any]:
    """Return the keys of `config.yaml` that select the run's data."""
    data = run.facts.data
    if data.path is None:
        path = PRACTICE
    elif Path(data.path).exists():  # Data inside the project moves with it, so this place comes first.
        path = os.path.abspath(data.path)
    else:
        path = str(data.absolute_path)
    return {f"{run.facts.task}_data": path, **data.practice}


def _no_jobs(*_: object, **__: object) -> NoReturn:
    raise AssertionError("The user's own files are hashed without any job.")


def problem_with_the_data(run: Run, config: Config) -> str | None:
    """Say so if the files at the run's path are not those that it learnt from."""
    name, data = run.facts.task, run.facts.data
    # An older run has only the hashes of its training set. If that was generated, they tell nothing of the files.
    if data.path is None or (data.supplied is None and data.kind == "replica"):
        return None
    path = data_keys(run)[f"{name}_data"]
    task = config.tasks[name].model_copy(update={"data": path})
    try:
        now = task.data_type(name, config.model_copy(update={"tasks": {name: task}}), _no_jobs).supplied_hashes()
    except UserError:
        return f"its data is no longer at {path}"
    return None if now == (data.supplied or data.content) else f"the data at {path} has changed since that run"


def write_source(run: Run, folder: Path) -> list[str]:
    """Return what the run read and is not in the folder: variables, large files, and files outside the project."""
    require_empty(folder)
    files = run.source()
    config = yaml.safe_load(files["config.yaml"])
    config |= {"results": "results", f"{run.facts.task}_recipe": run.facts.recipe, **data_keys(run)}
    if "borrow_from" in config:  # An older source does not know this key.
        config["borrow_from"] = str(run.results.resolve())
    files["config.yaml"] = yaml.safe_dump(config, sort_keys=False).encode()
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    elsewhere = [name for name in run.facts.read if os.path.isabs(name) or name.startswith(reads.VARIABLE)]
    too_large = [name for name, existed in run.facts.read.items() if existed and not (folder / name).exists()]
    return list(dict.fromkeys([*elsewhere, *too_large]))


def lend(name: str, folder: Path) -> None:
    """Put a file of the project that was too large to keep into a restored folder."""
    if os.path.isfile(name):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            (folder / name).hardlink_to(name)
        except OSError:
            shutil.copyfile(name, folder / name)


def restore(run: Run, folder: Path, config: Config) -> Restored:
    problem = problem_with_the_data(run, config)
    not_kept = write_source(run, folder)
    changed = reads.changed({name: run.facts.read[name] for name in not_kept})
    warnings = [f"Warning: {problem}."] if problem else []
    for name in not_kept:
        if name in changed:
            warnings.append(f"Warning: the run also read {name}, which has changed since.")
        elif run.facts.read[name] and not name.startswith(reads.VARIABLE):
            where = "It is read from there again." if os.path.isabs(name) else "Copy it into the new folder."
            warnings.append(f"The run also read {name}, which is too large or outside the project. {where}")
    return Restored(warnings, gives_its_score=not (problem or changed))
