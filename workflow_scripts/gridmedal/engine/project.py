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
DEFAULTS = "config.defaults.yaml"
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
    """Write an editable copy of the workflow and its code. Nothing is overwritten.

    A `config.yaml` that is there stays as it is. The shipped keys then go into a file of their own, beneath it.
    """
    copies = {shipped() / part: folder / part for part in PARTS} | {PACKAGE: folder / OWN_PACKAGE}
    if (folder / "config.yaml").exists():
        copies[shipped() / "config.yaml"] = folder / DEFAULTS
    files = {}
    for original, copy in copies.items():
        for file in original.rglob("*") if original.is_dir() else [original]:
            inner = file.relative_to(original)
            if file.is_file() and not {"__pycache__", "shipped"}.intersection(inner.parts):
                files[file] = copy / inner
    if taken := [copy for copy in files.values() if copy.exists()]:
        raise UserError(f"{taken[0]} already exists. Move it away, or choose an empty folder.")
    for original, copy in files.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
    ignore = folder / ".gitignore"
    present = ignore.read_text("utf-8", "replace") if ignore.exists() else ""
    with ignore.open("a", encoding="utf-8") as stream:
        if present:
            stream.write("\n")
        stream.writelines(f"{line}\n" for line in IGNORED if line not in present.splitlines())
