# gridmedal: AI-olympiad tasks, from raw files to scores and submissions.
#
# Each task's rules are in rules/TASK.smk, and end with the paths that it shows under results/TASK/.
# Those are copies of artifacts in results/cache/, whose paths name their code, settings and inputs.
# docs/commands.md lists the targets, and docs/one-job.md follows a job from its rule to its file.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")
sys.path.insert(0, str(Path(workflow.basedir, "workflow_scripts")))


include: "rules/stage.smk"


for task_name in settings.tasks:
    graph.task_being_read = task_name

    include: str(rule_file(task_name, Path(workflow.basedir)))


graph.task_being_read = None


include: "rules/results.smk"


rule all:
    """Each task's holdout score, its submissions, and the test scores whose labels are there."""
    default_target: True
    input:
        results.default_targets,
    threads: 1
    resources:
        **needs(mem_mb=100, runtime=1),


onstart:
    hooks.start()


onsuccess:
    hooks.finish()


onerror:
    hooks.fail()
