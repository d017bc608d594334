"""Say why a job has to run."""

from collections.abc import Mapping

from gridmedal.cache import record, store
from gridmedal.cache.job import Job

NAMES_SHOWN = 4


def flattened(value: object, prefix: str = "") -> dict[str, object]:
    """Nested settings by their dotted keys."""
    if not isinstance(value, Mapping):
        return {prefix.lstrip("."): value}
    return {name: leaf for key, item in value.items() for name, leaf in flattened(item, f"{prefix}.{key}").items()}


def differing(new: Mapping[str, object], old: Mapping[str, object]) -> list[str]:
    return [name for name in {**old, **new} if new.get(name) != old.get(name)]


def listed(names: list[str]) -> str:
    return ", ".join(names[:NAMES_SHOWN]) + (f" and {len(names) - NAMES_SHOWN} more" if names[NAMES_SHOWN:] else "")


def _differences(job: Job, earlier: record.Record) -> list[str]:
    before = {name: facts["identity"].rpartition("-")[2] for name, facts in earlier["inputs"].items()}
    inputs = differing({name: source.identity for name, source in job.sources.items()}, before)
    changed = {
        "code": differing(job.code, earlier["code"]),
        "settings": differing(flattened(job.settings), flattened(earlier["settings"])),
        "input": list(dict.fromkeys(name.partition("[")[0] for name in inputs)),
    }
    return [f"{what} changed ({listed(names)})" for what, names in changed.items() if names]


def why(job: Job) -> str:
    if job.forced or job.built or job.damaged:
        return job.objection or "built already"
    if job.path.with_suffix(store.DRAFT).exists():
        return "an earlier attempt did not finish"
    siblings = (record.read(folder) for folder in job.path.parent.glob(f"{job.label}-{'?' * len(job.identity)}"))
    latest = max(filter(None, siblings), key=lambda sibling: sibling["finished"], default=None)
    return "; ".join(_differences(job, latest) if latest else []) or "not built yet"
