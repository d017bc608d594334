"""Fingerprint files by content, and remember the answer until the files change."""

import hashlib
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from gridmedal.cache import memo
from gridmedal.common.digests import digest

LITTER = ("thumbs.db", "desktop.ini")
SETTLED_NS = 2 * 10**9
"""A file changed more recently could change again within one tick of a coarse clock, so it is not remembered."""


def visible_files(folder: Path) -> list[Path]:
    """List a folder's files, through links. Hidden ones, such as `.DS_Store`, come and go and are no data."""
    files = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [Path(parent, name) for name in names if not name.startswith(".") and name.lower() not in LITTER]
    return sorted(files)


def _stats(paths: Sequence[Path]) -> list[tuple[str, int, int, int, int]]:
    stats = []
    for path in paths:
        with suppress(OSError):
            stat = path.stat()
            stats.append((str(path), stat.st_size, stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns))
    return stats


def signature(paths: Sequence[Path]) -> str:
    """Name the present state of the files. It includes the change time, which no program can set back.

    The list behind it is too long for a job's command line, so it is left where `first_changed` finds it.
    """
    stats = _stats(paths)
    name = digest(stats)
    memo.recall(["signature", name], lambda: stats)
    return name


def first_changed(signature: str) -> str | None:
    """Name a file that is no longer as it was."""
    stats = memo.recall(["signature", signature], lambda: None, keep=False)
    if stats is None:
        return str(memo.FOLDER)
    now = set(_stats([Path(name) for name, *_ in stats]))
    return next((stat[0] for stat in stats if tuple(stat) not in now), None)


def _settled(*changes: int) -> bool:
    return time.time_ns() - max(changes, default=0) > SETTLED_NS


def remembered(paths: Sequence[Path], question: object, answer: Callable[[], Any]) -> Any:
    """`answer()`, a JSON value that depends only on `question` and the bytes of the files `paths`."""
    stats = _stats(paths)
    return memo.recall([question, stats], answer, keep=_settled(*(changed for *_, changed in stats)))


def _read_and_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _state(stat: os.stat_result) -> list[int]:
    """It has no path, so that it holds for every link to the file, and after the folder is renamed."""
    return [stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]


def sha256(path: Path) -> str:
    stat = path.stat()
    return str(memo.recall(_state(stat), lambda: _read_and_hash(path), keep=_settled(stat.st_ctime_ns)))


def seal(path: Path, known: str | None = None) -> str:
    """Hash a file of ours, and remember that at once. It is dated back, so that even the quickest write shows."""
    stat = path.stat()
    if not _settled(stat.st_mtime_ns):
        os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns - 2 * SETTLED_NS))
    state, value = _state(path.stat()), known or _read_and_hash(path)
    memo.remember(state, value)
    return value
