"""The folder that a stage writes into, and its one atomic step into the cache."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

RESUME = "resume"
"""The only thing in a draft that outlives an interrupted attempt."""
SUFFIX = ".partial"


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path, wait: bool = True) -> Iterator[None]:
    """The right to write or remove an artifact. The kernel frees it when its holder dies, so it is never stale."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f".{folder.stem}.lock").open("w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield


def fresh(folder: Path) -> Path:
    draft = folder.with_suffix(SUFFIX)
    draft.mkdir(exist_ok=True)
    for entry in [*draft.iterdir(), *draft.glob(f"{RESUME}/.*.draft")]:
        if entry.name != RESUME:
            remove(entry)
    return draft


def outputs(draft: Path) -> list[Path]:
    return sorted(path for path in draft.rglob("*") if path.is_file() and path.relative_to(draft).parts[0] != RESUME)


def commit(draft: Path, folder: Path) -> None:
    for path in outputs(draft):
        with path.open("rb") as file:
            os.fsync(file.fileno())
    remove(folder)
    draft.rename(folder)
    remove(folder / RESUME)
