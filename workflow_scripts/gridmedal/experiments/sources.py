"""Keep the source behind a run, committed or not. Each version of a file is stored once, under its hash."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from gridmedal.cache.code import assets, module_file
from gridmedal.common import atomic, own_files
from gridmedal.engine import project
from gridmedal.errors import UserError
from gridmedal.tasks import rule_file, task_modules

PACKAGE_FILES = (".py", ".html", ".css", ".typed")
WORKFLOW_FILES = ("Snakefile", "rules/**/*.smk", "envs/*.yaml", "profiles/*.yaml", "profiles/*/config.yaml")
OUTSIDE = "outside_the_project"
"""Code that lay elsewhere is stored in this folder, under its whole path."""
MAX_DATA_BYTES = 50 * 2**20


def files_of_module(module: str) -> list[str]:
    stem = f"{own_files.FOLDER}/{module.replace('.', '/')}"
    return [f"{stem}.py", f"{stem}/__init__.py"]


def stored_name(read: str) -> str:
    """Give the name under which a file that a stage read is stored."""
    return f"{OUTSIDE}{read}" if Path(read).is_absolute() else read


def workflow_files() -> dict[str, Path]:
    """List the workflow and the package, by their paths in a folder like one from `gridmedal init`."""
    workflow, package = project.shipped(), own_files.PACKAGE
    files = {str(path.relative_to(workflow)): path for pattern in WORKFLOW_FILES for path in workflow.glob(pattern)}
    files |= {f"rules/{task}.smk": rule_file(task, workflow) for task in task_modules()}
    for path in package.rglob("[!.]*"):
        if path.suffix in PACKAGE_FILES and not path.is_relative_to(package / "shipped"):
            files[str(project.OWN_PACKAGE / path.relative_to(package))] = path
    return files


def own_modules_files(modules: Iterable[str]) -> dict[str, Path]:
    """List the files of those modules that are the user's own."""
    files: dict[str, Path] = {}
    for module in modules:
        path = None if module.partition(".")[0] == "gridmedal" else module_file(module)
        if path:
            name = Path(files_of_module(module)[path.name == "__init__.py"])
            files |= {str(name.with_name(file.name)): file for file in (path, *assets(path))}
    return files


def files_read(names: Iterable[str]) -> dict[str, Path]:
    """List those of a stage's undeclared files that a run keeps: code from anywhere, and the project's small files."""
    paths = {name: Path(name) for name in names if Path(name).suffix == ".py" or not Path(name).is_absolute()}
    return {
        stored_name(name): path
        for name, path in paths.items()
        if path.is_file() and path.stat().st_size <= MAX_DATA_BYTES
    }


class Sources:
    def __init__(self, results: Path) -> None:
        self._folder = results / "runs" / "sources"

    def put(self, content: bytes) -> str:
        path = self._folder / hashlib.sha256(content).hexdigest()
        if not path.exists() or path.read_bytes() != content:
            atomic.write(path, content, durable=False)
        return path.name

    def put_files(self, files: Mapping[str, Path]) -> dict[str, str]:
        return {name: self.put(path.read_bytes()) for name, path in files.items()}

    def put_listing(self, stored: Mapping[str, str]) -> str:
        return self.put(json.dumps(stored, sort_keys=True).encode())

    def get(self, name: str) -> bytes:
        return _read_verified(self._folder / Path(name).name)

    def listing(self, name: str) -> dict[str, str]:
        return _read_listing(self._folder / Path(name).name)

    def load(self, name: str) -> dict[str, bytes]:
        files = {path: self.get(stored) for path, stored in self.listing(name).items()}
        if stray := [path for path in files if Path(path).is_absolute() or ".." in Path(path).parts]:
            raise UserError(f"That run's source names {stray[0]}, outside its folder. It is not restored.")
        return files


def _read_verified(path: Path) -> bytes:
    if not path.is_file() or hashlib.sha256(content := path.read_bytes()).hexdigest() != path.name:
        raise UserError(f"{path}, a part of that run's source, is missing or damaged. Restore it from a backup.")
    return content


@cache
def _read_listing(path: Path) -> dict[str, str]:
    return dict(json.loads(_read_verified(path)))
