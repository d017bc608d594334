"""What Slurm and conda are given, with stand-ins for their commands. `make test-cluster` runs the real ones."""

import os
import re
import shlex
import signal
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from snakemake.settings.types import DeploymentMethod

from gridmedal.engine import project
from gridmedal.engine.config import load_config
from gridmedal.workflow.execution import Execution
from scratch import LEADERBOARD

COMMANDS = {
    "sbatch": 'printf "%s\\n" "$@" > sent.tmp; mv sent.tmp sent; echo 1',
    "sinfo": "echo slurm 23.11.0",
    **dict.fromkeys(("squeue", "sacct", "scancel", "scontrol", "srun"), ""),
}


def execution(**config):
    workflow = SimpleNamespace(
        basedir=project.shipped(), remote_exec=False, non_local_exec=False,
        deployment_settings=SimpleNamespace(deployment_method={DeploymentMethod.CONDA}),
    )  # fmt: skip
    return Execution(workflow, load_config(**config)), workflow


@pytest.fixture
def no_override(monkeypatch):
    monkeypatch.setenv("CONDA_OVERRIDE_CUDA", "")
    monkeypatch.delenv("CONDA_OVERRIDE_CUDA")


def test_the_cuda_environment_can_be_made_without_a_driver(no_override):
    execution()
    assert "CONDA_OVERRIDE_CUDA" not in os.environ
    execution(gpu=True)
    assert re.fullmatch(r"1\d\.\d+", os.environ["CONDA_OVERRIDE_CUDA"])


@pytest.mark.parametrize("where", ["non_local_exec", "remote_exec"])
def test_the_login_node_and_the_job_choose_the_same_environment(no_override, where):
    chosen, workflow = execution(gpu=True)
    setattr(workflow, where, True)  # Snakemake learns this only after it has read the rules.
    names = [Path(chosen.environment(SimpleNamespace(stage=rule))).stem for rule in ("cuties_train", "cuties_predict")]
    assert names == ["cuda", "cpu"]


@pytest.mark.parametrize(("model", "asked"), [("a100-80gb", "--gpus-per-node=a100-80gb:1"), ("h100", "--gpus=h100:1")])
def test_what_sbatch_receives(scratch, real_python, model, asked):
    for name, body in COMMANDS.items():
        scratch.write(f"bin/{name}", f"#!/bin/sh\n{body}\n")
        (scratch / "bin" / name).chmod(0o755)
    scratch.configure(gpu=True, gpu_model=model, slurm_partition="cpu", slurm_gpu_partition="cards")
    scratch.write("slurm/config.yaml", (scratch / "profiles/slurm/config.yaml").read_text().replace("software-", "# "))
    options = ("--workflow-profile", "slurm", "--cores=64", "--slurm-status-command", "squeue", "--slurm-no-account")
    path = {"PATH": f"{scratch / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    process = scratch.start(LEADERBOARD, *options, "-R", "robots_train", env=os.environ | path, start_new_session=True)
    deadline = time.monotonic() + 120
    while not (scratch / "sent").exists() and process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.05)
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
    output = process.communicate()[0]
    assert (scratch / "sent").exists(), output
    sent = (scratch / "sent").read_text().splitlines()
    assert {asked, "--cpus-per-task=8", "--export=ALL"} <= set(sent) and "-p cards" in shlex.join(sent)
