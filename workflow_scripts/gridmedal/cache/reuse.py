"""Stop early: find a build of the same code and settings from inputs with the same bytes."""

from pathlib import Path

from gridmedal.cache import pins, reads, record, store
from gridmedal.cache.spec import Spec


def find_equivalent(spec: Spec, contents: dict[str, str]) -> tuple[Path, record.Record] | None:
    """Return the job's own build if that is still valid, or else the equivalent one that was computed last."""
    key = spec.reuse_key(contents)
    rules = [Path(cache, spec.folder.parent.name) for cache in (spec.cache, spec.other_cache) if cache]
    candidates = [(folder, built) for rule in rules for folder, built in store.builds(rule) if built.reuse_key == key]
    candidates.sort(key=lambda candidate: (candidate[0] != spec.folder, -candidate[1].computed))
    for folder, built in candidates:
        outdated = reads.changed(built.read) or pins.changed(built, spec.environment_file)
        if not outdated and record.read_verified(folder):
            return folder, built
    return None
