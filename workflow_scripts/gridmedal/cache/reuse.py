"""Stop early: find a build of the same code and settings from inputs with the same bytes."""

from pathlib import Path
from typing import Any

from gridmedal.cache import pins, reads, record, store
from gridmedal.common.digests import digest

Spec = dict[str, Any]
"""A job as JSON values; see `Job.spec`."""


def content(made: record.Record, part: str | None) -> str:
    """The hash of an artifact, of one of its files, or of a part that its stage has hashed in its notes."""
    if part is None:
        return str(made["content"])
    return str(made["files"][part]["sha256"] if part in made["files"] else made["notes"]["parts"][part])


def key(spec: Spec, contents: dict[str, str]) -> str:
    return digest([spec["modules"], spec["code"], spec["settings"], contents])


def environment(spec: Spec) -> Path | None:
    return Path(spec["environment"]) if spec["environment"] else None


def twin(spec: Spec, contents: dict[str, str]) -> tuple[Path, record.Record] | None:
    """The job's own build if that still holds, or else the one computed last."""
    own, wanted = Path(spec["cache"], spec["name"]), key(spec, contents)
    alike = [(folder, made) for folder, made in store.builds(own.parent) if made.get("reuse_key") == wanted]
    for folder, made in sorted(alike, key=lambda build: (build[0] != own, -build[1]["computed"])):
        if reads.changed(made["read"]) or pins.pinned_otherwise(made, environment(spec)):
            continue
        if record.verified(folder):
            return folder, made
    return None
