"""The cache's folders. A stage writes into a draft, one rename commits it, and what it replaces is set aside."""

import fcntl
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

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
    """The right to write or remove an artifact. The kernel frees it when its holder dies, so it is never stale."""
    (folder.parent / ".locks").mkdir(parents=True, exist_ok=True)
    with (folder.parent / ".locks" / folder.stem).open("w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield


def fresh_draft(folder: Path) -> Path:
    draft = folder.with_suffix(DRAFT)
    draft.mkdir(exist_ok=True)
    for entry in [*draft.iterdir(), *draft.glob(f"{RESUME}/.*.draft")]:
        if entry.name != RESUME:
            remove(entry)
    return draft


def seal_files(draft: Path) -> dict[str, record.FileFacts]:
    """Put a stage's outputs safely on the disk, and describe them for its record."""
    files = {}
    for path in sorted(draft.rglob("*")):
        name = path.relative_to(draft)
        if path.is_file() and name.parts[0] != RESUME:
            with path.open("rb") as file:
                os.fsync(file.fileno())
            files[str(name)] = record.FileFacts(path.stat().st_size, raw.seal(path))
    return files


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
