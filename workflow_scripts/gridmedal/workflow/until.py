"""Make `--until` work with several rules.

Snakemake starts no job that depends on a job of an `--until` rule, even for another such rule. So each of those rules
gets a twin under another name. The twin does the work and leads on; the rule itself only follows its twin.
"""

from collections.abc import Mapping
from pathlib import Path

from gridmedal.cache import memo
from gridmedal.cache.job import Job
from gridmedal.common import atomic
from gridmedal.common.digests import digest

FOLDER = memo.FOLDER / "until"
TWIN = """
use rule {rule} as {rule}_twin with:
    input:
        graph.all_inputs,
    output:
        touch({output!r}),
    params:
        spec=graph.twin_spec,
        why=graph.twin_why,
"""


def twin_stamp(job: Job) -> Path:
    return FOLDER / job.name


def twin_rules(labels: Mapping[str, str]) -> list[str]:
    """The file to include for those rules, if there are any."""
    outputs = {rule: f"{FOLDER}/{{stage,{rule}}}/{label}-{{key,[0-9a-f]+}}" for rule, label in labels.items()}
    text = "".join(TWIN.format(rule=rule, output=output) for rule, output in outputs.items())
    if not text:
        return []
    atomic.write(path := FOLDER / f"{digest(text)}.smk", text.encode(), durable=False)
    return [str(path.resolve())]
