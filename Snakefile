# gridmedal: two AI-olympiad tasks, from raw files to scores and submissions.
#
# results/report.html
# results/cuties/  holdout_dice.txt  test_dice.txt  submission.csv.gz  ablation.md  report.html
# results/robots/  holdout.json  leaderboard_{a,b}.json  test_public.json  predictions_{a,b,public}.json
#                  ablation.md  audit.md  report.html
# download_pets  download_robots
#
# These are copies of artifacts in results/cache/, whose paths name their code, settings and inputs.
# Each task's plan.py says what a stage reads; docs/architecture.md says why.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")
sys.path.insert(0, str(Path(workflow.basedir, "workflow_scripts")))

from gridmedal.wiring import Wiring


configfile: Path(workflow.basedir, "config.yaml")


if Path("config.yaml").exists():

    configfile: "config.yaml"


wiring = Wiring(workflow, config)


include: "rules/stage.smk"
include: "rules/cuties.smk"
include: "rules/robots.smk"
include: "rules/results.smk"
include: "rules/downloads.smk"


rule all:
    default_target: True
    input:
        wiring.default_targets,
    threads: 1
    resources:
        **wiring.resources(mem_mb=100, runtime=1),


onstart:
    wiring.withdraw_stale_results()


onerror:
    wiring.show_errors()
