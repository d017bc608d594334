"""Fingerprint raw files by content, and remember the answer until the files change."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from gridmedal.cache.code import digest
from gridmedal.common import atomic

MEMOS = Path(".snakemake/gridmedal")
SETTLED_NS = 2 * 10**9
"""A file changed more recently could change again within one tick of a coarse clock, so it is not remembered."""


def _stats(paths: Sequence[Path]) -> list[tuple[str, int, int, int, int]]:
    files = [str(path) for path in paths if not path.is_dir()]
    for folder in filter(Path.is_dir, paths):
        files += [
            os.path.join(parent, name) for parent, _, names in os.walk(folder, followlinks=True) for name in names
        ]
    stats = ((file, os.stat(file)) for file in sorted(files) if os.path.exists(file))
    return [(file, stat.st_size, stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns) for file, stat in stats]


def signature(paths: Sequence[Path]) -> str:
    """Changes whenever the files may have. It includes the change time, which no program can set back."""
    return digest(_stats(paths))


def remembered(paths: Sequence[Path], question: object, answer: Callable[[], Any]) -> Any:
    """`answer()`, a JSON value that depends only on `question` and the contents of `paths`."""
    stats, began = _stats(paths), time.time_ns()
    memo = MEMOS / f"{digest([question, list(map(str, paths))])}.json"
    with suppress(OSError, ValueError):
        known, value = json.loads(memo.read_bytes())
        if known == digest(stats):
            return value
    value = answer()
    if all(began - changed > SETTLED_NS for *_, changed in stats):
        with suppress(OSError):
            atomic.write(memo, json.dumps([digest(stats), value]).encode())
    return value


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
