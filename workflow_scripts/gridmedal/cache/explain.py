"""Say why a job has to run."""

from gridmedal.cache import record
from gridmedal.cache.job import Job


def _flattened(value: object, prefix: str = "") -> dict[str, object]:
    if not isinstance(value, dict):
        return {prefix.lstrip("."): value}
    return {name: leaf for key, item in value.items() for name, leaf in _flattened(item, f"{prefix}.{key}").items()}


def _differences(job: Job, earlier: record.Record) -> list[str]:
    inputs = {name: facts["identity"] for name, facts in earlier["inputs"].items()}
    compared = {
        "code": (job.code, earlier["code"]),
        "settings": (_flattened(job.settings), _flattened(earlier["settings"])),
        "input": (job.spec()["inputs"], inputs),
    }
    changed = {what: [n for n in {**old, **new} if new.get(n) != old.get(n)] for what, (new, old) in compared.items()}
    return [f"{what} changed ({', '.join(names)})" for what, names in changed.items() if names]


def why(job: Job) -> str:
    if job.built:
        return "an input was rebuilt" if job.outdated else "it was forced, or an input is being rebuilt"
    if job.path.with_suffix(".partial").exists():
        return "an earlier attempt did not finish"
    siblings = (record.read(folder) for folder in job.path.parent.glob(f"{job.label}-{'?' * len(job.identity)}"))
    latest = max(filter(None, siblings), key=lambda sibling: sibling["finished"], default=None)
    return "; ".join(_differences(job, latest) if latest else []) or "not built yet"
