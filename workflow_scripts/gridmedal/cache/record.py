"""`record.json`: what made an artifact, and the hash of each of its files."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from gridmedal.cache import raw

FILE = "record.json"
FORMAT_VERSION = 1

Record = dict[str, Any]


def read(folder: Path) -> Record | None:
    """The record alone. It says nothing about whether the files are still as it lists them."""
    with suppress(OSError, ValueError):
        found = json.loads((folder / FILE).read_bytes())
        if isinstance(found, dict) and {"name", "files", "content", "inputs", "after"} <= found.keys():
            return found
    return None


def holds(path: Path, facts: dict[str, Any]) -> bool:
    """Whether a file has the bytes that its entry in a record describes."""
    with suppress(OSError):
        return bool(path.stat().st_size == facts["bytes"] and raw.sha256(path) == facts["sha256"])
    return False


def verified(folder: Path) -> Record | None:
    """The record, if every file that it lists has its recorded bytes."""
    made = read(folder)
    return made if made and all(holds(folder / name, facts) for name, facts in made["files"].items()) else None


def all_reads(made: Record) -> dict[str, str | None]:
    """The undeclared files that it, or any stage before it, read."""
    return {**made.get("read_before", {}), **made.get("read", {})}


def lineage(cache: Path, names: Iterable[str]) -> dict[str, Record]:
    """The records of the artifacts `names` (RULE/KEY) and of all that came before them, as far as they exist."""
    found: dict[str, Record] = {}
    pending = list(names)
    while pending:
        name = pending.pop()
        if name not in found and (record := read(cache / name)):
            found[name] = record
            pending += record["after"]
    return dict(sorted(found.items()))
