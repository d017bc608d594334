"""Say why a job has to run."""

from gridmedal.cache import record, store
from gridmedal.cache.job import Job
from gridmedal.common.nested import differing_keys, flatten, list_a_few


def _differences(job: Job, earlier: record.Record) -> list[str]:
    inputs_then = {name: facts.identity.rpartition("-")[2] for name, facts in earlier.inputs.items()}
    inputs_now = {name: source.identity for name, source in job.sources.items()}
    inputs = (name.partition("[")[0] for name in differing_keys(inputs_now, inputs_then))
    changed = {
        "code": differing_keys(job.code, earlier.code),
        "settings": differing_keys(flatten(job.settings), flatten(earlier.settings)),
        "input": list(dict.fromkeys(inputs)),
    }
    return [f"{what} changed ({list_a_few(names)})" for what, names in changed.items() if names]


def reason_to_run(job: Job) -> str:
    if job.forced or job.built or job.is_damaged:
        return job.reason_to_rebuild or "built already"
    if job.path.with_suffix(store.DRAFT).exists():
        return "an earlier attempt did not finish"
    same_label = job.path.parent.glob(f"{job.label}-{'?' * len(job.identity)}")
    earlier = [found for folder in same_label if (found := record.read(folder))]
    differences = _differences(job, max(earlier, key=lambda found: found.finished)) if earlier else []
    return "; ".join(differences) or "not built yet"
