"""Where the workflow's files are: in the current folder, in a checkout, or inside the installed package."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from gridmedal.cache.code import PACKAGE
from gridmedal.common.user_files import as_text
from gridmedal.config import Config, checked_config
from gridmedal.errors import UserError

PARTS = ("Snakefile", "config.yaml", "rules", "envs", "profiles")
OWN_PACKAGE = Path("workflow_scripts/gridmedal")


def shipped() -> Path:
    """The workflow that belongs to this copy of the package."""
    return PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parents[1]


def snakemake_command(arguments: Sequence[str], workflow: Path | None = None) -> list[str]:
    """`profiles/slurm` means the workflow's own profile where the current folder has none."""
    workflow = workflow or shipped()
    profiles = {f"profiles/{path.name}": str(path) for path in (workflow / "profiles").iterdir()}
    arguments = [argument if os.path.exists(argument) else profiles.get(argument, argument) for argument in arguments]
    return [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(workflow / "Snakefile"), *arguments]


def merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: merged(base.get(key), value) for key, value in changes.items()}


def load_config(**changes: Any) -> Config:
    """The shipped settings, then the current folder's `config.yaml`, then `changes`, as the Snakefile merges them."""
    values: Any = {}
    for path in filter(Path.exists, (shipped() / "config.yaml", Path("config.yaml"))):
        try:
            values = merged(values, yaml.safe_load(as_text(path.read_bytes(), path)) or {})
        except yaml.YAMLError as error:
            raise UserError(f"{path} is not valid YAML: {error}") from None
    return checked_config(merged(values, changes))


def init(folder: Path) -> None:
    """Write an editable copy of the workflow and its code. Nothing is overwritten."""
    copies = {shipped() / part: folder / part for part in PARTS} | {PACKAGE: folder / OWN_PACKAGE}
    if taken := [copy for copy in copies.values() if copy.exists()]:
        raise UserError(f"{taken[0]} already exists. Move it away, or choose an empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for original, copy in copies.items():
        if original.is_dir():
            shutil.copytree(original, copy, ignore=shutil.ignore_patterns("__pycache__", "shipped"))
        else:
            shutil.copyfile(original, copy)
