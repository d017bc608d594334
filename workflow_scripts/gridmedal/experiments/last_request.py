"""Remember which keys the command line changed when the user last asked for a task's result."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from gridmedal.common import atomic, typed_json
from gridmedal.common.grade import printable
from gridmedal.common.nested import flatten, list_a_few, merge
from gridmedal.engine.config_files import read_all, read_project_files
from gridmedal.engine.task import task_class

FILE = "last_request.json"


class LastRequest(Struct):
    files: list[str]
    """Those of `--configfile`, which may have been edited since."""
    from_files: dict[str, Any]
    from_words: dict[str, Any]
    """The keys of `--config`."""
    underneath: dict[str, Any]
    """The task's keys in `config.yaml` at that time."""


def keys_of_the_task(task: str, values: Mapping[str, Any]) -> dict[str, Any]:
    described = task_class(task)
    keys = {described.config_key(field) for field in described.model_fields}
    return {key: value for key, value in values.items() if key in keys}


def _read_files(task: str, files: Sequence[str]) -> dict[str, Any]:
    return keys_of_the_task(task, read_all(map(Path, files)))


def remember(results: Path, task: str, files: Sequence[str], from_words: Mapping[str, Any]) -> None:
    underneath = keys_of_the_task(task, read_project_files())
    last = LastRequest(list(files), _read_files(task, files), keys_of_the_task(task, from_words), underneath)
    atomic.write(results / "runs" / task / FILE, typed_json.encode(last).encode(), durable=False)


def _still_in_force(changes: dict[str, Any], then: Any, now: Any) -> dict[str, Any]:
    """Drop each change whose key has since been edited in `config.yaml`: that edit is the later wish."""
    then, now = (values if isinstance(values, dict) else {} for values in (then, now))
    kept = {}
    for key, value in changes.items():
        if isinstance(value, dict):
            kept[key] = _still_in_force(value, then.get(key), now.get(key))
        elif then.get(key) == now.get(key):
            kept[key] = value
    return {key: value for key, value in kept.items() if value != {}}


def recall(results: Path, task: str) -> dict[str, Any] | None:
    """Return those changes as they are now, or None if nothing has been asked for."""
    last = typed_json.read(results / "runs" / task / FILE, LastRequest)
    if last is None:
        return None
    from_files = _read_files(task, last.files) if all(Path(file).exists() for file in last.files) else last.from_files
    return _still_in_force(merge(from_files, last.from_words), last.underneath, read_project_files())


def exists(results: Path, task: str) -> bool:
    return (results / "runs" / task / FILE).exists()


def apply(results: Path, task: str, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Put `changes` on top of those of the last request, and say which are carried over."""
    remembered = recall(results, task) or {}
    carried_over = [f"{key}={value}" for key, value in flatten(remembered).items() if key not in flatten(changes)]
    if carried_over:
        print(printable(f"As last asked for: {list_a_few(carried_over)}"), file=sys.stderr)
    return dict(merge(remembered, dict(changes)))


def add(results: Path, task: str, changes: Mapping[str, Any]) -> None:
    """Remember changes that were given on top of the last request."""
    last = typed_json.read(results / "runs" / task / FILE, LastRequest)
    if last is None or keys_of_the_task(task, changes):
        files = [file for file in last.files if Path(file).exists()] if last else []
        earlier = _still_in_force(last.from_words, last.underneath, read_project_files()) if files and last else None
        remember(results, task, files, merge(earlier if files else recall(results, task) or {}, dict(changes)))
