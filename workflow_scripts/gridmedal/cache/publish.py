"""Copy an artifact's files to their documented paths, with the records of all that made them."""

import json
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gridmedal.cache import raw, record
from gridmedal.common import atomic


def published_record(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return dict(json.loads(path.read_bytes()))
    return {}


def intact(made: record.Record, files: Mapping[str, str]) -> list[Path]:
    """The documented paths in `files` that hold the bytes of their file of the artifact."""
    expected = {Path(shown): made["files"][inner]["sha256"] for shown, inner in files.items()}
    return [path for path, sha256 in expected.items() if path.is_file() and raw.sha256(path) == sha256]


def withdraw(files: Mapping[str, str], record_path: Path) -> list[Path]:
    """Remove a result's copies. One that the user has edited is no longer a copy, and stays."""
    facts = published_record(record_path)
    copies = intact(facts["records"][facts["artifact"]], files) if facts else []
    for path in (*copies, record_path):
        path.unlink()
    return copies


def publish(cache: str, name: str, data: str, files: Mapping[str, str], record_path: str) -> None:
    for shown, inner in files.items():
        with Path(cache, name, inner).open("rb") as source, atomic.replacing(Path(shown)) as copy:
            shutil.copyfileobj(source, copy)
    facts = {"artifact": name, "data": data, "records": record.lineage(Path(cache), [name])}
    atomic.write(Path(record_path), json.dumps(facts, indent=1).encode())


if __name__ == "__main__":
    publish(**json.loads(sys.argv[1]))
