"""Copy an artifact's files to their documented paths, and take them away again. No file is ever lost on the way."""

import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, field

from gridmedal.cache import reads, record, store
from gridmedal.cache.record import FileFacts, Record
from gridmedal.common import atomic, typed_json

KEPT = "kept"
LINKED = ".npy"
"""Shards are too large to copy."""
WHOLE_FOLDER = "."


class Shown(Struct):
    """What a result is a copy of. It is stored in `results/TASK/records/`."""

    artifact: str
    data: str = ""
    options: dict[str, str] = field(default_factory=dict)
    """For each task, a hash of the keys that the command line changed."""
    records: dict[str, Record] = field(default_factory=dict)
    """Of the artifact, and of every stage before it."""


def read_shown(path: Path) -> Shown | None:
    return typed_json.read(path, Shown)


class Copies(Struct):
    """The files of one result. Its methods yield lines for the console."""

    results: str
    paths: dict[str, str]
    """For each documented path, the artifact's file that it is a copy of, or `WHOLE_FOLDER`."""
    record_file: str

    @property
    def _cache(self) -> Path:
        return Path(self.results, "cache")

    @property
    def _next_record(self) -> Path:
        """It is written before the copies, so that a kill leaves no copy that nothing accounts for."""
        return Path(self.record_file).with_suffix(".coming")

    @property
    def shown(self) -> Shown | None:
        return read_shown(Path(self.record_file)) or read_shown(self._next_record)

    def _files_of(self, built: Record) -> dict[Path, str]:
        """Map each path that this artifact would be copied to, to its file."""
        files: dict[Path, str] = {}
        for path, original in self.paths.items():
            if original == WHOLE_FOLDER:
                files |= {Path(path, name): name for name in built.files}
            elif original in built.files:
                files[Path(path)] = original
        return files

    def _present(self) -> list[Path]:
        found: list[Path] = []
        for path in map(Path, self.paths):
            found += path.rglob("*") if path.is_dir() else [path]
        return [file for file in found if file.is_file() and file.name != ".snakemake_timestamp"]

    def _unedited(self) -> dict[Path, tuple[str, FileFacts]]:
        """Find the copies that are still as they were published, each with its rule and its hash."""
        copies = {}
        for shown in (read_shown(Path(self.record_file)), read_shown(self._next_record)):
            if shown and (built := shown.records.get(shown.artifact)):
                for path, original in self._files_of(built).items():
                    if built.files[original].describes(path):
                        copies[path] = built.rule, built.files[original]
        return copies

    def match(self, built: Record) -> bool:
        return all(built.files[original].describes(path) for path, original in self._files_of(built).items())

    def are_superseded(self) -> bool:
        """Tell whether a file behind them changed, a stage was rebuilt with other bytes, or copying was cut short."""
        shown = self.shown
        for name, then in shown.records.items() if shown else ():
            now = record.read(self._cache / name)
            if reads.changed(then.all_reads) or (now and now.content != then.content):
                return True
        return self._next_record.exists()

    def _can_be_deleted(self, copy: Path, rule: str, facts: FileFacts) -> bool:
        """A copy may go only while the cache has its verified original. A shard is quickly made again."""
        if copy.suffix == LINKED:
            return True
        for folder, built in store.builds(self._cache / rule):
            if any(listed == facts and facts.describes(folder / name) for name, listed in built.files.items()):
                return True
        return False

    def _keep(self, path: Path, why: str) -> str:
        all_kept = Path(self.results, KEPT)
        all_kept.mkdir(exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d_%H%M%S_"), dir=all_kept))
        with suppress(OSError):  # A mounted cloud drive has no modes.
            folder.chmod(all_kept.stat().st_mode)
        kept = all_kept / folder.name / path.relative_to(self.results)
        kept.parent.mkdir(parents=True, exist_ok=True)
        if path.is_symlink():
            kept.symlink_to(path.resolve())
            path.unlink()
        else:
            shutil.move(path, kept)
        return f"Kept {path} as {kept}: {why}."

    def rescue(self, replacement: Record | None = None) -> Iterator[str]:
        """Move away all that exists nowhere else: a user's file, or a copy without a verified original."""
        unedited = self._unedited()
        arriving = self._files_of(replacement) if replacement else {}
        for path in self._present():
            if replacement and path in arriving and replacement.files[arriving[path]].describes(path):
                continue
            if path not in unedited:
                yield self._keep(path, "the workflow did not write it so")
            elif replacement and not self._can_be_deleted(path, *unedited[path]):
                yield self._keep(path, "the cache no longer has it")

    def withdraw(self) -> Iterator[str]:
        """Take the copies away. One that the user has edited is no longer a copy, and stays."""
        for path, (rule, facts) in self._unedited().items():
            if self._can_be_deleted(path, rule, facts):
                path.unlink()
            else:
                yield self._keep(path, "it is out of date, and the cache no longer has it")
        for path in map(Path, self.paths):
            if path.is_dir() and not self._present():
                shutil.rmtree(path)
        Path(self.record_file).unlink(missing_ok=True)
        self._next_record.unlink(missing_ok=True)

    def publish(self, shown: Shown) -> Iterator[str]:
        folder = self._cache / shown.artifact
        built = record.read_verified(folder)
        if built is None:
            sys.exit(f"error: {shown.artifact} was removed or changed during the run. Run the workflow again.")
        if missing := [name for name in self.paths.values() if name not in (WHOLE_FOLDER, *built.files)]:
            sys.exit(f"error: {built.rule} wrote no {missing[0]}. Write it into `out`, or show another file.")
        if self._next_record.exists():
            yield from self.withdraw()
        yield from self.rescue(built)
        shown.records = record.read_lineage(self._cache, [shown.artifact])
        atomic.write(self._next_record, typed_json.encode(shown, indent=1).encode())
        for path, original in self._files_of(built).items():
            if path.suffix == LINKED:
                path.unlink(missing_ok=True)
                store.link(folder / original, path)
            else:
                with (folder / original).open("rb") as source, atomic.replacing(path) as copy:
                    shutil.copyfileobj(source, copy)
        self._next_record.replace(self.record_file)


if __name__ == "__main__":
    copies, shown = typed_json.decode(sys.argv[1], tuple[Copies, Shown])
    with store.locked(Path(copies.record_file)):
        for line in copies.publish(shown):
            print(line)
