"""Copy an artifact's files to their documented paths, with the records of all that made them."""

import json
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gridmedal import atomic
from gridmedal.cache import raw, record


def published_record(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return dict(json.loads(path.read_bytes()))
    return {}


def is_current(name: str, made: record.Record, files: Mapping[str, str], record_path: Path) -> bool:
    """Whether each documented path in `files` holds the bytes of that file of the artifact."""
    return published_record(record_path).get("artifact") == name and all(
        Path(shown).is_file() and raw.sha256(Path(shown)) == made["files"][inner]["sha256"]
        for shown, inner in files.items()
    )


def publish(cache: str, name: str, files: Mapping[str, str], record_path: str) -> None:
    for shown, inner in files.items():
        with Path(cache, name, inner).open("rb") as source, atomic.replacing(Path(shown)) as copy:
            shutil.copyfileobj(source, copy)
    records = record.lineage(Path(cache), [name])
    facts = {"artifact": name, "data": records[name]["data"], "records": records}
    atomic.write(Path(record_path), json.dumps(facts, indent=1).encode())


if __name__ == "__main__":
    publish(**json.loads(sys.argv[1]))
