"""Where the workflow's files are: in the current folder, in a checkout, or inside the installed package."""

import os
import shutil
import sys
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import yaml

from gridmedal.common.own_files import PACKAGE
from gridmedal.common.user_files import as_text
from gridmedal.config import Config, checked_config, merged
from gridmedal.errors import UserError

PARTS = ("Snakefile", "config.yaml", "rules", "envs", "profiles")
BLOCKS = ("_recipes", "_practice")
IGNORED = ("/data/", "/results/", "/segmented/", "/.venv/", ".snakemake/", "__pycache__/")
OWN_PACKAGE = Path("workflow_scripts/gridmedal")


def shipped() -> Path:
    """The workflow that belongs to this copy of the package."""
    return PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parents[1]


def has_own_copy() -> bool:
    """Whether the current folder is one from `gridmedal init`, whose code may differ from this package's."""
    return Path("Snakefile").exists() and OWN_PACKAGE.is_dir() and OWN_PACKAGE.resolve() != PACKAGE


def snakemake_command(arguments: Sequence[str], workflow: Path | None = None) -> list[str]:
    """`profiles/slurm` means the workflow's own profile where the current folder has none."""
    workflow = workflow or shipped()
    profiles = {f"profiles/{path.name}": str(path) for path in (workflow / "profiles").iterdir()}
    arguments = [argument if os.path.exists(argument) else profiles.get(argument, argument) for argument in arguments]
    return [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(workflow / "Snakefile"), *arguments]


def read_config(path: Path) -> dict[str, Any]:
    try:
        values = yaml.load(as_text(path.read_bytes(), path), getattr(yaml, "CSafeLoader", yaml.SafeLoader)) or {}
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(values, dict):
        raise UserError(f"{path} must hold lines like `key: value`. Correct it, or empty it.")
    # A block whose every line is commented out changes nothing.
    return {key: value for key, value in values.items() if value is not None or not str(key).endswith(BLOCKS)}


def load_config(**changes: Any) -> Config:
    """The shipped settings, then the current folder's `config.yaml`, then `changes`."""
    paths = dict.fromkeys(path.resolve() for path in (shipped() / "config.yaml", Path("config.yaml")) if path.exists())
    return checked_config(reduce(merged, [*map(read_config, paths), changes], {}))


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
    ignore = folder / ".gitignore"
    present = ignore.read_text("utf-8", "replace") if ignore.exists() else ""
    with ignore.open("a", encoding="utf-8") as file:
        file.write("\n" * bool(present) + "".join(f"{line}\n" for line in IGNORED if line not in present.splitlines()))
