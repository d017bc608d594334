"""`record.json`: what made an artifact. It is the last file written, so its presence means a whole artifact."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

FILE = "record.json"
FORMAT_VERSION = 1

Record = dict[str, Any]


def read(folder: Path) -> Record | None:
    """None unless the record and all the files that it lists are there, at their recorded sizes."""
    try:
        record: Record = json.loads((folder / FILE).read_bytes())
        whole = all((folder / name).stat().st_size == facts["bytes"] for name, facts in record["files"].items())
    except (OSError, ValueError, KeyError):
        return None
    return record if whole else None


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
