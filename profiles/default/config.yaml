cores: all
# Stages commit their outputs in one step and hold locks that die with them, so a kill leaves nothing to clean up.
nolock: true
ignore-incomplete: true
# The default solver starts a process each time a job ends.
scheduler: greedy
# An artifact's path already names its code, settings and inputs.
rerun-triggers: mtime
logger: gridmedal
