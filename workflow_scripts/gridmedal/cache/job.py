"""One run of a stage, named by everything that decides its result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from gridmedal.cache import raw, record
from gridmedal.cache.code import code_hashes, digest
from gridmedal.common.user_files import check_file


@dataclass(eq=False)
class Source:
    """A file or folder that a stage reads. `identity` covers just the part that this stage reads."""

    path: Path
    identity: str
    maker: "Job | None" = None
    """The job that generates it, if it is not the user's."""
    watched: Sequence[Path] = ()
    signature: str = ""
    """Of `watched` before they were hashed. A stage fails if it has changed since."""

    @classmethod
    def file(cls, path: Path, limit: int) -> "Source":
        check_file(path, limit)
        signature = raw.signature([path])
        return cls(path, raw.remembered([path], "sha256", lambda: raw.sha256(path)), None, [path], signature)


@dataclass(eq=False)
class Job:
    """Calls `run(out, **inputs, **settings)` of `module`.

    `label`, `data` and `waits_for` are not part of its identity.
    """

    cache: Path
    data: str
    rule: str
    module: str
    label: str
    inputs: Mapping[str, "Job | Source | Sequence[Job]"]
    settings: Mapping[str, Any] = field(default_factory=dict)
    plugins: Sequence[str] = ()
    """Modules that the stage imports by name at run time."""
    waits_for: Sequence["Job"] = ()

    @cached_property
    def flat_inputs(self) -> dict[str, "Job | Source"]:
        flat: dict[str, Job | Source] = {}
        for name, value in self.inputs.items():
            flat |= (
                {f"{name}[{n}]": job for n, job in enumerate(value)} if isinstance(value, Sequence) else {name: value}
            )
        return flat

    @cached_property
    def code(self) -> dict[str, str]:
        return code_hashes([self.module, *self.plugins])

    @cached_property
    def identity(self) -> str:
        inputs = {name: value.identity for name, value in self.flat_inputs.items()}
        return digest([self.module, self.code, self.settings, inputs])

    @property
    def name(self) -> str:
        return f"{self.rule}/{self.label}-{self.identity}"

    @property
    def path(self) -> Path:
        return self.cache / self.name

    @cached_property
    def reads(self) -> list["Job"]:
        """The jobs that make its inputs."""
        makers = (value if isinstance(value, Job) else value.maker for value in self.flat_inputs.values())
        return list(dict.fromkeys(filter(None, makers)))

    @cached_property
    def before(self) -> list["Job"]:
        """The jobs that must finish first."""
        return list(dict.fromkeys([*self.reads, *self.waits_for]))

    @cached_property
    def built(self) -> record.Record | None:
        """Its record, as found when the run was planned."""
        return record.read(self.path)

    @cached_property
    def outdated(self) -> bool:
        """Whether it was built from other bytes than its inputs hold now, as after retraining on another device."""
        if self.built is None:
            return False
        jobs = [(name, job) for name, job in self.flat_inputs.items() if isinstance(job, Job)]
        seen = self.built["inputs"]
        return any(job.built and (job.outdated or job.built["content"] != seen[name]["content"]) for name, job in jobs)

    def spec(self) -> dict[str, Any]:
        """What `runner.py` needs, as JSON values."""
        paths = {
            name: [str(job.path) for job in value] if isinstance(value, Sequence) else str(value.path)
            for name, value in self.inputs.items()
        }
        inputs = self.flat_inputs
        return {
            "name": self.name,
            "cache": str(self.cache),
            "data": self.data,
            "modules": [self.module, *self.plugins],
            "code": digest(self.code),
            "settings": self.settings,
            "paths": paths,
            "inputs": {
                name: value.name if isinstance(value, Job) else value.identity for name, value in inputs.items()
            },
            "watched": [
                [list(map(str, s.watched)), s.signature] for s in inputs.values() if isinstance(s, Source) and s.watched
            ],
            "after": [job.name for job in self.before],
        }
