"""Solve the job environments afresh from `pyproject.toml`, and pin every package by version. Needs micromamba."""

import json
import os
import subprocess
import tempfile
import tomllib
from pathlib import Path

ENVS = Path(__file__).parent
HOST_ONLY = ("snakemake", "pyyaml", "pillow-heif")
CONDA_NAMES = {"matplotlib": "matplotlib-base", "nbconvert": "nbconvert-core"}
TORCH = {"cpu": ["python=3.12", "pytorch-cpu=2.13"], "cuda": ["python=3.13", "pytorch>=2.10[build=cuda*]"]}
CUDA_DRIVER = "12.9"
"""The oldest driver that the CUDA environment has to run on. The solver is told of it, so it needs no GPU."""


def solved(kind: str) -> list[str]:
    wanted = [*TORCH[kind]]
    for requirement in tomllib.loads((ENVS.parent / "pyproject.toml").read_text())["project"]["dependencies"]:
        name, _, bounds = requirement.partition(">=")
        if name != "torch" and not name.startswith(HOST_ONLY):
            wanted.append(f"{CONDA_NAMES.get(name, name)}>={bounds}")
    with tempfile.TemporaryDirectory() as folder:
        command = ["micromamba", "create", "--dry-run", "--json", "--yes", "--prefix", f"{folder}/env"]
        command += ["--platform", "linux-64", "--override-channels", "--channel", "conda-forge", *wanted]
        driver = {"CONDA_OVERRIDE_CUDA": CUDA_DRIVER if kind == "cuda" else "", "CONDA_OVERRIDE_GLIBC": "2.28"}
        answer = subprocess.run(command, stdout=subprocess.PIPE, check=True, env=os.environ | driver).stdout
    versions = {package["name"]: package["version"] for package in json.loads(answer)["actions"]["LINK"]}
    # One version of pytorch has both kinds of build, so its pin names the kind.
    return [f"{name}=={versions[name]}" + f"[build={kind}*]" * (name == "pytorch") for name in sorted(versions)]


if __name__ == "__main__":
    for kind in TORCH:
        lines = ["# For linux-64. Written by `make envs`.", "channels:", "  - conda-forge", "dependencies:"]
        (ENVS / f"{kind}.yaml").write_text("\n".join([*lines, *(f"  - {pin}" for pin in solved(kind))]) + "\n")
