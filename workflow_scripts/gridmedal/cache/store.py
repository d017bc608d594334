"""The cache's folders. A stage writes into a draft, one rename commits it, and what it replaces is set aside."""

import errno
import os
import re
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from gridmedal.cache import raw, record

RESUME = "resume"
"""The only thing in a draft that outlives an interrupted attempt."""
DRAFT, STAMP = ".partial", ".done"
"""Snakemake deletes a job's output before the job runs. So that is a stamp beside the artifact."""
NAME = re.compile(r"[\w+-]+-[0-9a-f]{16}(\.partial|\.earlier-\d+)?")


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path, wait: bool = True) -> Iterator[None]:
    """Hold the right to write or remove an artifact. Without `wait`, raise TimeoutError if another process has it.

    The kernel frees its lock when the holder dies. A file system without locks gets a lock file instead, which
    filelock breaks once the process named in it is gone.
    """
    (folder.parent / ".locks").mkdir(parents=True, exist_ok=True)
    path, timeout = folder.parent / ".locks" / folder.stem, -1 if wait else 0
    lock: filelock.BaseFileLock = filelock.UnixFileLock(path, timeout, fallback_to_soft=False)
    try:
        lock.acquire()
    except OSError as error:
        if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
            raise
        lock = filelock.SoftFileLock(path.with_name(f"{path.name}.held"), timeout)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def fresh_draft(folder: Path) -> Path:
    draft = folder.with_suffix(DRAFT)
    draft.mkdir(exist_ok=True)
    for entry in [*draft.iterdir(), *draft.glob(f"{RESUME}/.*.draft")]:
        if entry.name != RESUME:
            remove(entry)
    return draft


def _seal(path: Path) -> record.FileFacts:
    with path.open("rb") as file:
        os.fsync(file.fileno())
    return record.FileFacts(path.stat().st_size, raw.seal(path))


def seal_files(draft: Path, threads: int) -> dict[str, record.FileFacts]:
    """Put a stage's outputs safely on the disk, and describe them for its record."""
    paths = [path for path in sorted(draft.rglob("*")) if path.is_file() and not path.is_relative_to(draft / RESUME)]
    with ThreadPoolExecutor(threads) as pool:
        return {str(path.relative_to(draft)): facts for path, facts in zip(paths, pool.map(_seal, paths), strict=True)}


def link(original: Path, path: Path) -> None:
    """Give a file a second name. Either name can then be removed, and neither takes more space."""
    path.parent.mkdir(parents=True, exist_ok=True)
    known = raw.sha256(original)
    try:
        path.hardlink_to(original)
    except OSError:  # Some file systems have no links.
        shutil.copyfile(original, path)
    raw.seal(path, known)


def commit(draft: Path, folder: Path) -> None:
    """An earlier build with other bytes stays, as NAME.earlier-TIME, for reuse and until `clean`."""
    old, new = record.read_verified(folder), record.read(draft)
    if old and new and (old.content, old.reuse_key, old.read) == (new.content, new.reuse_key, new.read):
        (draft / record.FILE).replace(folder / record.FILE)
        remove(draft)
        return
    if folder.exists():
        folder.rename(folder.with_suffix(f".earlier-{time.time_ns() // 1000}"))
    draft.rename(folder)
    remove(folder / RESUME)


def builds(rule: Path) -> Iterator[tuple[Path, record.Record]]:
    """The finished builds in a rule's folder, the earlier ones too. A folder of the user's is none."""
    for folder in sorted(rule.glob("*/")):
        if NAME.fullmatch(folder.name) and folder.suffix != DRAFT:
            built = record.read(folder)
            if built and built.name == f"{rule.name}/{folder.stem}":
                yield folder, built


def discard(folder: Path, built: record.Record) -> None:
    """Remove what the record lists, and the record last. Anything else in the folder is the user's."""
    if not folder.suffix:
        folder.with_suffix(STAMP).unlink(missing_ok=True)
    for name in (*built.files, record.FILE):
        (folder / name).unlink(missing_ok=True)
    inner_folders = {parent for name in (*built.files, record.FILE) for parent in Path(name).parents}
    for inner in sorted(inner_folders, reverse=True):
        with suppress(OSError):
            (folder / inner).rmdir()
