"""Where the workflow's files are: in the current folder, in a checkout, or inside the installed package."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from gridmedal.common.own_files import PACKAGE
from gridmedal.errors import UserError

PARTS = ("Snakefile", "config.yaml", "rules", "envs", "profiles")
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
        if present:
            file.write("\n")
        file.writelines(f"{line}\n" for line in IGNORED if line not in present.splitlines())
