"""`record.json`: what made an artifact, and the hash of each of its files."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from gridmedal.cache import raw
from gridmedal.common import typed_json

FILE = "record.json"
FORMAT_VERSION = 1

Reads = dict[str, str | None]
"""A hash for each undeclared file that a stage read. None means that it looked for the file in vain."""


class FileFacts(Struct):
    bytes: int
    sha256: str

    def describes(self, path: Path) -> bool:
        with suppress(OSError):
            return path.stat().st_size == self.bytes and raw.sha256(path) == self.sha256
        return False


class InputFacts(Struct):
    identity: str
    """What made the input."""
    content: str
    """The hash of its bytes."""


class Record(Struct, kw_only=True):
    """A field that was added after the first release has a default, so that older records still open."""

    format_version: int = FORMAT_VERSION
    name: str
    """RULE/LABEL-KEY."""
    data: str = ""
    trains: bool = False
    settings: dict[str, Any] = field(default_factory=dict)
    code: dict[str, str] = field(default_factory=dict)
    inputs: dict[str, InputFacts]
    after: list[str]
    """The names of the artifacts that had to be finished first."""
    read: Reads = field(default_factory=dict)
    read_before: Reads = field(default_factory=dict)
    """What the stages before it read."""
    files: dict[str, FileFacts]
    content: str
    """The hash of all its files."""
    reuse_key: str = ""
    reused: str | None = None
    """The artifact whose files it links to, if it computed nothing itself."""
    python: dict[str, str] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)
    environment: str | None = None
    pins: dict[str, str] | None = None
    threads: int = 0
    slurm_job: str | None = None
    seconds: float = 0
    peak_mb: int = 0
    computed: float = 0
    finished: float = 0
    notes: dict[str, Any] = field(default_factory=dict)
    """What the stage's `run` returned."""

    @property
    def rule(self) -> str:
        return self.name.partition("/")[0]

    @property
    def all_reads(self) -> Reads:
        return self.read_before | self.read

    def content_of(self, part: str | None) -> str:
        """Return the hash of all its files, of one file, or of a part that its stage hashed in its notes."""
        if part is None:
            return self.content
        return self.files[part].sha256 if part in self.files else str(self.notes["parts"][part])


def read(folder: Path) -> Record | None:
    """Read the record alone. It says nothing about whether the files are still as it lists them."""
    return typed_json.read(folder / FILE, Record)


def read_verified(folder: Path) -> Record | None:
    """Read the record, if every file that it lists has its recorded bytes."""
    found = read(folder)
    if found and all(facts.describes(folder / name) for name, facts in found.files.items()):
        return found
    return None


def read_lineage(cache: Path, names: Iterable[str]) -> dict[str, Record]:
    """Read the records of the artifacts `names` and of all that came before them, as far as they exist."""
    found: dict[str, Record] = {}
    pending = list(names)
    while pending:
        name = pending.pop()
        if name not in found and (record := read(cache / name)):
            found[name] = record
            pending += record.after
    return dict(sorted(found.items()))
