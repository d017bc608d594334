"""One call of a stage, named by everything that decides its result. `docs/one-job.md` follows one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from gridmedal.cache import pins, raw, reads, record, reuse, store
from gridmedal.cache.code import code_hashes
from gridmedal.cache.spec import InputSpec, Spec
from gridmedal.common.digests import digest


@dataclass(eq=False)
class Source:
    """A file or folder that a stage reads. `identity` covers just the part that this stage reads."""

    path: Path
    identity: str
    maker: "Job | None" = None
    """The job that generates it, if it is not the user's."""
    part: str | None = None
    """Which file, or part, of the maker's artifact it is."""
    signature: str | None = None
    """Of the user's files before they were hashed. A stage fails if one has changed since."""

    @classmethod
    def from_path(cls, path: Path) -> "Source":
        """Identify a file of the user's, or a whole folder, by its bytes."""
        if not path.is_dir():
            signature = raw.signature([path])
            return cls(path, raw.sha256(path), signature=signature)
        files = raw.visible_files(path)
        signature = raw.signature(files)
        identity = digest({str(file.relative_to(path)): raw.sha256(file) for file in files})
        return cls(path, identity, signature=signature)

    @property
    def content(self) -> str | None:
        """The hash of its bytes. None while its maker is not built."""
        if self.maker is None:
            return self.identity
        return self.maker.built.content_of(self.part) if self.maker.built else None


@dataclass(eq=False)
class Job:
    """Calls `run(out, **inputs, **settings)` of the first of `modules`, which loads the others by name.

    Only those three make its identity. What it says of the cache is as it was found when first asked.
    """

    cache: Path
    rule: str
    label: str
    modules: Sequence[str]
    inputs: Mapping[str, "Job | Source | Sequence[Job]"] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    hints: Mapping[str, Any] = field(default_factory=dict)
    """Further arguments of `run` that change only its speed."""
    checks: Sequence["Job"] = ()
    """Jobs that must pass first, though it does not read what they write."""
    wildcards: Mapping[str, str] = field(default_factory=dict)
    task: str | None = None
    data: str = ""
    trains: bool = False
    environment: Path | None = None
    """The file of its conda environment, if it runs in one."""
    forced: bool = False
    other_cache: Path | None = None
    """Another project's cache, whose artifacts it may reuse."""

    @cached_property
    def sources(self) -> dict[str, Source]:
        """Each input under a name of its own. Another job's whole artifact is a source too."""
        sources: dict[str, Source] = {}
        for name, value in self.inputs.items():
            if isinstance(value, Sequence):
                sources |= {f"{name}[{number}]": job.as_source() for number, job in enumerate(value)}
            else:
                sources[name] = value.as_source() if isinstance(value, Job) else value
        return sources

    def as_source(self) -> Source:
        return Source(self.path, self.identity, self)

    @cached_property
    def code(self) -> dict[str, str]:
        return code_hashes(self.modules)

    @cached_property
    def identity(self) -> str:
        """The cache key."""
        inputs = {name: source.identity for name, source in self.sources.items()}
        return digest([self.modules[0], self.code, self.settings, inputs])

    @cached_property
    def name(self) -> str:
        return f"{self.rule}/{self.label}-{self.identity}"

    @cached_property
    def path(self) -> Path:
        return self.cache / self.name

    @cached_property
    def stamp(self) -> Path:
        return self.path.with_suffix(store.STAMP)

    @cached_property
    def makers(self) -> list["Job"]:
        """The jobs that make its inputs."""
        return list(dict.fromkeys(source.maker for source in self.sources.values() if source.maker))

    @cached_property
    def before(self) -> list["Job"]:
        """The jobs that must finish first."""
        return list(dict.fromkeys([*self.makers, *self.checks]))

    def lineage(self, with_checks: bool = True) -> Iterator["Job"]:
        """Yield it and all the jobs before it, each once."""
        pending, seen = [self], {self}
        while pending:
            job = pending.pop()
            yield job
            pending += [other for other in (job.before if with_checks else job.makers) if other not in seen]
            seen.update(pending)

    @cached_property
    def built(self) -> record.Record | None:
        return record.read_verified(self.path)

    @cached_property
    def is_damaged(self) -> bool:
        """Whether a file has other bytes than were written. A file that was removed is no damage."""
        written = None if self.built else record.read(self.path)
        return bool(written and all((self.path / name).exists() for name in written.files))

    @cached_property
    def reason_to_rebuild(self) -> str | None:
        """Why the artifact at its path will not do, though the cache key is right."""
        if self.forced:
            return "forced"
        if self.is_damaged:
            return "a cached file was damaged"
        if self.built and (reason := self._what_changed_since(self.built)):
            return reason
        earlier_reads_changed = self.built and reads.changed(self.built.read_before)
        if earlier_reads_changed or any(maker.reason_to_rebuild for maker in self.makers):
            return "an input is being rebuilt"
        return None

    def _what_changed_since(self, built: record.Record) -> str | None:
        if files := reads.changed(built.read):
            return f"what it read changed ({', '.join(files)})"
        if libraries := pins.changed(built, self.environment):
            return f"a library's pin changed ({', '.join(libraries)})"
        rebuilt = [name for name, now in self.sources.items() if now.content not in (None, built.inputs[name].content)]
        if rebuilt:
            return f"an input was rebuilt with other bytes ({', '.join(rebuilt)})"
        return None

    @property
    def done(self) -> bool:
        return self.built is not None and not self.reason_to_rebuild

    def pending(self) -> list["Job"]:
        """List the jobs that must run for it to be done."""
        jobs = [] if self.done else [self]
        for job in jobs:
            jobs += [other for other in job.before if not other.done and other not in jobs]
        return jobs

    @cached_property
    def cached_equivalent(self) -> record.Record | None:
        """The record of its own build, or of the one that it will reuse, where that can be told before the run."""
        if self.forced:
            return None
        if self.done:
            return self.built
        contents = {}
        for name, source in self.sources.items():
            if source.maker is None:
                contents[name] = source.identity
            elif source.maker.cached_equivalent:
                contents[name] = source.maker.cached_equivalent.content_of(source.part)
            else:
                return None
        found = reuse.find_equivalent(self.spec(), contents)
        return found[1] if found else None

    def spec(self) -> Spec:
        sources = self.sources
        return Spec(
            name=self.name,
            cache=str(self.cache),
            data=self.data,
            trains=self.trains,
            modules=list(self.modules),
            code=digest(self.code),
            settings=dict(self.settings),
            hints=dict(self.hints),
            paths={
                name: [str(job.path) for job in value] if isinstance(value, Sequence) else str(value.path)
                for name, value in self.inputs.items()
            },
            inputs={
                name: InputSpec(source.identity, source.maker.name if source.maker else None, source.part)
                for name, source in sources.items()
            },
            watched=sorted({source.signature for source in sources.values() if source.signature}),
            after=[job.name for job in self.before],
            environment=str(self.environment) if self.environment else None,
            forced=self.forced,
            other_cache=str(self.other_cache) if self.other_cache else None,
        )
