# gridmedal: two AI-olympiad tasks, from raw files to scores and submissions.
#
# results/report.html
# results/cuties/  holdout_dice.txt  test_dice.txt  submission.csv.gz  ablation.md  report.html  features/{train,test}
# results/robots/  holdout.json  leaderboard_{a,b}.json  test_public.json  predictions_{a,b,public}.json
#                  solution.ipynb  rehearsal.json  ablation.md  audit.md  report.html  features/*.parquet
# download_pets  download_robots
#
# These are copies of artifacts in results/cache/, whose paths name their code, settings and inputs.
# rules/cuties.smk and rules/robots.smk hold the DAG; docs/architecture.md explains their words.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")
sys.path.insert(0, str(Path(workflow.basedir, "workflow_scripts")))


include: "rules/stage.smk"
include: "rules/cuties.smk"
include: "rules/robots.smk"
include: "rules/results.smk"
include: "rules/downloads.smk"


for path in graph.twin_rules():  # Only for --until with several rules.

    include: path


rule all:
    """Both holdout scores, the submissions, and the leaderboards whose labels are there."""
    default_target: True
    input:
        default_targets,
    threads: 1
    resources:
        **needs(mem_mb=100, runtime=1),


onstart:
    hooks.start()


onsuccess:
    hooks.finish()


onerror:
    hooks.fail()
