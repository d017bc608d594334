# snakemake --workflow-profile profiles/slurm TARGET
# The account, the partitions and the GPU are keys of config.yaml.
executor: slurm
jobs: 50
cores: 256 # Not the login node's count, which would cap every job's threads.
software-deployment-method: conda
latency-wait: 60
retries: 2 # A training that meets its time limit resumes from its last epoch.
nolock: true
ignore-incomplete: true
scheduler: greedy
# An artifact's path already names its code, settings and inputs.
rerun-triggers: mtime
logger: gridmedal
