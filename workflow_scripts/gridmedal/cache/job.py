"""One run of a stage, named by everything that decides its result."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from gridmedal.cache import pins, raw, reads, record, reuse, store
from gridmedal.cache.code import code_hashes
from gridmedal.common.digests import digest


@dataclass(eq=False)
class Source:
    """A file or folder of data that a stage reads. `identity` covers just the part that this stage reads."""

    path: Path
    identity: str
    maker: "Job | None" = None
    """The job that generates it, if it is not the user's."""
    part: str | None = None
    """Which file, or part, of the maker's artifact it is."""
    watched: Sequence[Path] = ()
    signature: str = ""
    """Of `watched` before they were hashed. A stage fails if it has changed since."""

    @classmethod
    def file(cls, path: Path) -> "Source":
        signature = raw.signature([path])
        return cls(path, raw.sha256(path), watched=[path], signature=signature)

    @property
    def content(self) -> str | None:
        """The hash of its bytes. None while its maker is not built."""
        if self.maker is None:
            return self.identity
        return reuse.content(self.maker.built, self.part) if self.maker.built else None


@dataclass(eq=False)
class Job:
    """Calls `run(out, **inputs, **settings)` of the first of `modules`, which loads the others by name.

    Only those three make its identity. What it says of the cache is as found when first asked.
    """

    cache: Path
    rule: str
    label: str
    modules: Sequence[str]
    inputs: Mapping[str, "Job | Source | Sequence[Job]"] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    waits_for: Sequence["Job"] = ()
    data: str = ""
    environment: Path | None = None
    """The file of its conda environment, if it runs in one."""
    forced: bool = False
    hints: Mapping[str, Any] = field(default_factory=dict)
    """Further arguments of `run` that change only its speed. They are no part of the identity."""

    @cached_property
    def sources(self) -> dict[str, Source]:
        """Each input by a name of its own. Another job's whole artifact is a source too."""
        flat: dict[str, Job | Source] = {}
        for name, value in self.inputs.items():
            flat |= (
                {f"{name}[{n}]": job for n, job in enumerate(value)} if isinstance(value, Sequence) else {name: value}
            )
        return {name: Source(v.path, v.identity, v) if isinstance(v, Job) else v for name, v in flat.items()}

    @cached_property
    def code(self) -> dict[str, str]:
        return code_hashes(self.modules)

    @cached_property
    def identity(self) -> str:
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
        return list(dict.fromkeys([*self.makers, *self.waits_for]))

    def lineage(self, checks: bool = True) -> Iterator["Job"]:
        """It and all that come before it, each once. Without `checks`, only those whose outputs lead to it."""
        pending, seen = [self], {self}
        while pending:
            yield (job := pending.pop())
            pending += [other for other in (job.before if checks else job.makers) if other not in seen]
            seen.update(pending)

    @cached_property
    def built(self) -> record.Record | None:
        return record.verified(self.path)

    @cached_property
    def damaged(self) -> bool:
        """A file has other bytes than were written. One that was removed is no damage."""
        made = None if self.built else record.read(self.path)
        return bool(made and all((self.path / name).exists() for name in made["files"]))

    @cached_property
    def objection(self) -> str | None:
        """Why a build at its path would not do, for reasons that its identity cannot hold."""
        if self.forced:
            return "forced"
        if self.damaged:
            return "a cached file was damaged"
        if made := self.built:
            if files := reads.changed(made["read"]):
                return f"a file that it read changed ({', '.join(files)})"
            if libraries := pins.pinned_otherwise(made, self.environment):
                return f"pinned otherwise ({', '.join(libraries)})"
            seen = {name: facts["content"] for name, facts in made["inputs"].items()}
            if names := [name for name, source in self.sources.items() if source.content not in (None, seen[name])]:
                return f"an input was rebuilt with other bytes ({', '.join(names)})"
        if any(maker.objection for maker in self.makers) or (made and reads.changed(made["read_before"])):
            return "an input is being rebuilt"
        return None

    @property
    def done(self) -> bool:
        return self.built is not None and not self.objection

    def pending(self) -> list["Job"]:
        """The jobs that must run for it to be done."""
        jobs = [] if self.done else [self]
        for job in jobs:
            jobs += [other for other in job.before if not other.done and other not in jobs]
        return jobs

    @cached_property
    def foreseen(self) -> record.Record | None:
        """The record of the build that it will be or reuse, where that can be told before the run."""
        if self.done or self.forced:
            return self.built if self.done else None
        contents = {}
        for name, source in self.sources.items():
            if source.maker is None:
                contents[name] = source.identity
            elif source.maker.foreseen:
                contents[name] = reuse.content(source.maker.foreseen, source.part)
            else:
                return None
        found = reuse.twin(self.spec(), contents)
        return found[1] if found else None

    def spec(self) -> reuse.Spec:
        """What `runner.py` needs, as JSON values."""
        paths = {
            name: [str(job.path) for job in value] if isinstance(value, Sequence) else str(value.path)
            for name, value in self.inputs.items()
        }
        return {
            "name": self.name,
            "cache": str(self.cache),
            "data": self.data,
            "modules": list(self.modules),
            "code": digest(self.code),
            "settings": self.settings,
            "hints": self.hints,
            "paths": paths,
            "inputs": {name: [s.identity, s.maker and s.maker.name, s.part] for name, s in self.sources.items()},
            "watched": [[list(map(str, s.watched)), s.signature] for s in self.sources.values() if s.watched],
            "after": [job.name for job in self.before],
            "environment": self.environment and str(self.environment),
            "forced": self.forced,
        }
