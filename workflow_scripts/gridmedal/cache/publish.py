"""Copy an artifact's files to their documented paths, and take them away again. No file is ever lost on the way."""

import json
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gridmedal.cache import reads, record, store
from gridmedal.common import atomic

KEPT = "kept"
LINKED = ".npy"
"""Shards are too large to copy."""


def published_record(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}


@dataclass
class Showcase:
    """Where one result is shown: `paths` maps each documented path to a file of the artifact, or to "." for all."""

    results: Path
    paths: Mapping[str, str]
    record_path: Path

    @property
    def _coming(self) -> Path:
        """The next record. It is written before the copies, so that a kill leaves no copy that nothing accounts for."""
        return self.record_path.with_suffix(".coming")

    @property
    def shown(self) -> dict[str, Any]:
        return published_record(self.record_path) or published_record(self._coming)

    def _files(self, made: record.Record) -> dict[Path, str]:
        files = {Path(path): inner for path, inner in self.paths.items() if inner in made["files"]}
        folders = (path for path, inner in self.paths.items() if inner == ".")
        return files | {Path(folder, name): name for folder in folders for name in made["files"]}

    def _present(self) -> list[Path]:
        found = (file for path in map(Path, self.paths) for file in (path.rglob("*") if path.is_dir() else [path]))
        return [file for file in found if file.is_file() and file.name != ".snakemake_timestamp"]

    def _copies(self) -> dict[Path, tuple[str, dict[str, Any]]]:
        """The files that still are as they were published, each with its artifact and its entry in that record."""
        copies = {}
        for shown in map(published_record, (self.record_path, self._coming)):
            made = shown.get("records", {}).get(shown.get("artifact"))
            for path, inner in self._files(made).items() if made else ():
                if record.holds(path, made["files"][inner]):
                    copies[path] = made["name"], made["files"][inner]
        return copies

    def shows(self, made: record.Record) -> bool:
        return all(record.holds(path, made["files"][inner]) for path, inner in self._files(made).items())

    def is_overtaken(self) -> bool:
        """Whether a file behind it has changed, a stage has been rebuilt with other bytes, or it is half shown."""
        for name, made in self.shown.get("records", {}).items():
            now = record.read(self.results / "cache" / name)
            if reads.changed(record.all_reads(made)) or (now and now["content"] != made["content"]):
                return True
        return self._coming.exists()

    def _can_go(self, copy: Path, artifact: str, facts: dict[str, Any]) -> bool:
        """Only while its original is verified. A shard is no copy, and is quickly made again."""
        rule = self.results / "cache" / artifact.partition("/")[0]
        files = ((folder / name, entry) for folder, made in store.builds(rule) for name, entry in made["files"].items())
        return copy.suffix == LINKED or any(entry == facts and record.holds(path, facts) for path, entry in files)

    def _keep(self, path: Path, why: str) -> str:
        (self.results / KEPT).mkdir(exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d_%H%M%S_"), dir=self.results / KEPT))
        folder.chmod((self.results / KEPT).stat().st_mode)
        kept = self.results / KEPT / folder.name / path.relative_to(self.results)
        kept.parent.mkdir(parents=True, exist_ok=True)
        if path.is_symlink():
            kept.symlink_to(path.resolve())
            path.unlink()
        else:
            shutil.move(path, kept)
        return f"Kept {path} as {kept}: {why}."

    def rescue(self, coming: record.Record | None = None) -> Iterator[str]:
        """Move away all that exists nowhere else: a user's file, or a copy without a verified original."""
        copies, arriving = self._copies(), self._files(coming) if coming else {}
        for path in self._present():
            if coming and path in arriving and record.holds(path, coming["files"][arriving[path]]):
                continue
            if path not in copies:
                yield self._keep(path, "the workflow did not write it so")
            elif coming and not self._can_go(path, *copies[path]):
                yield self._keep(path, "the cache no longer has it")

    def withdraw(self) -> Iterator[str]:
        """Take its copies away. One that the user has edited is no longer a copy, and stays."""
        for path, original in self._copies().items():
            if self._can_go(path, *original):
                path.unlink()
            else:
                yield self._keep(path, "it is out of date, and the cache no longer has it")
        for path in map(Path, self.paths):
            if path.is_dir() and not self._present():
                shutil.rmtree(path)
        self.record_path.unlink(missing_ok=True)
        self._coming.unlink(missing_ok=True)

    def publish(self, name: str, facts: Mapping[str, Any]) -> Iterator[str]:
        cache = self.results / "cache"
        made = record.verified(cache / name)
        if made is None:
            sys.exit(f"error: {name} was removed or changed during the run. Run the workflow again.")
        if missing := [inner for inner in self.paths.values() if inner not in (".", *made["files"])]:
            sys.exit(
                f"error: {name.partition('/')[0]} wrote no {missing[0]}. Write it into `out`, or show another file."
            )
        if self._coming.exists():
            yield from self.withdraw()
        yield from self.rescue(made)
        shown = {"artifact": name, **facts, "records": record.lineage(cache, [name])}
        atomic.write(self._coming, json.dumps(shown, indent=1).encode())
        for path, inner in self._files(made).items():
            if path.suffix == LINKED:
                path.unlink(missing_ok=True)
                store.link(cache / name / inner, path)
            else:
                with (cache / name / inner).open("rb") as source, atomic.replacing(path) as copy:
                    shutil.copyfileobj(source, copy)
        self._coming.replace(self.record_path)


if __name__ == "__main__":
    results, paths, record_path, name, facts = json.loads(sys.argv[1])
    with store.locked(Path(record_path)):
        for line in Showcase(Path(results), paths, Path(record_path)).publish(name, facts):
            print(line)
