#!/usr/bin/env bash
# Run both pipelines through a real one-node Slurm on loopback, in conda environments.
# Needs root on Debian or Ubuntu, and conda or micromamba.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
conf=/etc/slurm/slurm.conf

refuse() {
    echo "test-cluster: $1" >&2
    exit 1
}
if [ -e $conf ] || [ -L $conf ] || [ -e /etc/slurm-llnl/slurm.conf ] || [ -n "${SLURM_CONF:-}" ] ||
    pgrep -x 'slurmctld|slurmd|sackd' >/dev/null; then
    refuse "this machine has a Slurm configuration, which is left alone. Use a throwaway machine."
fi
[ "$(id -u)" = 0 ] || refuse "it installs and starts Slurm, so it needs root."
command -v conda >/dev/null || command -v micromamba >/dev/null || refuse "install conda or micromamba first."

if ! command -v slurmctld >/dev/null; then
    munge_ran=$(pgrep -x munged || true)
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends slurm-wlm munge
    for name in slurmd slurmctld $([ -n "$munge_ran" ] || echo munge); do # Installing may have started them.
        service "$name" stop >/dev/null 2>&1 || true
    done
fi

work=$(mktemp -d)
daemons=()
stop() {
    if [ -e "$work/wrote-conf" ]; then
        timeout 20 scancel --user root || true
        kill "${daemons[@]}" 2>/dev/null || true
        wait
        rm -f $conf
    fi
    rm -rf "$work"
}
trap stop EXIT
trap 'exit 130' INT TERM

if ! command -v conda >/dev/null; then
    micromamba create --quiet --yes --prefix "$work/conda" --override-channels --channel conda-forge conda
    export PATH="$work/conda/condabin:$PATH"
fi

node=$(hostname -s)
chmod 755 "$work"
mkdir -p /etc/slurm "$work/state" "$work/spool"
touch "$work/wrote-conf"
cat >$conf <<CONF
ClusterName=gridmedal
SlurmctldHost=$node(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
NodeName=$node NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=test Nodes=$node Default=YES State=UP
CONF
mungekey --create --keyfile "$work/munge.key"
munged --foreground --force --socket "$work/munge.socket" --key-file "$work/munge.key" \
    --pid-file "$work/munged.pid" --seed-file "$work/munged.seed" >"$work/daemons.log" 2>&1 &
daemons+=($!)
sleep 1
for name in slurmctld slurmd; do
    $name -D >>"$work/daemons.log" 2>&1 &
    daemons+=($!)
done
timeout 60 bash -c 'until sinfo -h -o %t 2>/dev/null | grep -q idle; do sleep 1; done' ||
    refuse "Slurm did not start: $(tail "$work/daemons.log")"

export PATH="$checkout/.venv/bin:$PATH"
gridmedal init "$work/project"
cd "$work/project"
# This Slurm has no accounting database, hence squeue and no account.
slurm=(--workflow-profile profiles/slurm --retries 0 --configfile "$checkout/tests/cluster/config.yaml"
    --slurm-status-command squeue --slurm-no-account
    --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2)
run() { timeout --kill-after 10 1800 "$@" "${slurm[@]}"; }
trained() { grep -h '"computed"' results/cache/robots_train/*/record.json | sort; }

run python -m snakemake results/cuties/holdout_dice.txt results/robots/leaderboard_b.json
before=$(trained)
run python -m snakemake results/robots/leaderboard_b.json --forcerun robots_train
[ "$(trained)" != "$before" ] || refuse "--forcerun did not reach the job."
run gridmedal sweep robots trees iterations=2,4
cp envs/cpu.yaml "$work/pins.yaml"
sed -i 's/scikit-learn==.*/scikit-learn==1.8.0/' envs/cpu.yaml
plan=$(run python -m snakemake results/cuties/holdout_dice.txt results/robots/leaderboard_b.json --dry-run)
grep -q 'robots_train trees_all: a library.s pin changed (scikit-learn)' <<<"$plan" && ! grep -q cuties_train <<<"$plan" ||
    refuse "a changed pin should rerun only what used it: $plan"
cp "$work/pins.yaml" envs/cpu.yaml
python "$checkout/tests/cluster/check_records.py"
