"""Keep the source behind a run, committed or not. Each version of a file is stored once, under its hash."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from gridmedal.common import atomic, own_files
from gridmedal.engine import project
from gridmedal.errors import UserError
from gridmedal.tasks import rule_file, task_modules

CODE = (".py", ".html", ".css", ".typed")
MAX_DATA_BYTES = 50 * 2**20


def _under(folder: Path) -> Iterable[Path]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return (p for p in files if not any(part.startswith((".", "__pycache__")) for part in p.relative_to(folder).parts))


def snapshot() -> dict[str, bytes]:
    """Read the workflow and all its code, by their paths in a folder like one from `gridmedal init`."""
    workflow, package = project.shipped(), own_files.PACKAGE
    files = {"Snakefile": workflow / "Snakefile"}
    for part in ("rules", "envs", "profiles"):
        files |= {str(path.relative_to(workflow)): path for path in _under(workflow / part)}
    files |= {f"rules/{task}.smk": rule_file(task, workflow) for task in task_modules()}
    for root in reversed(own_files.roots()):
        for path in _under(root):
            is_ours = path.relative_to(root).parts[0].startswith(("gridmedal", "snakemake_"))
            if path.suffix in CODE and not is_ours:
                files[f"{own_files.FOLDER}/{path.relative_to(root)}"] = path
    for path in _under(package):
        if path.suffix in CODE and not path.is_relative_to(package / "shipped"):
            files[str(project.OWN_PACKAGE / path.relative_to(package))] = path
    return {name: path.read_bytes() for name, path in files.items()}


def files_read(names: Iterable[str]) -> dict[str, bytes]:
    """Those of a stage's undeclared files that a copy of the project can hold."""
    inside = (Path(name) for name in names if not Path(name).is_absolute())
    return {str(path): path.read_bytes() for path in inside if path.is_file() and path.stat().st_size <= MAX_DATA_BYTES}


class Sources:
    def __init__(self, results: Path) -> None:
        self._folder = results / "runs" / "sources"

    def _put(self, content: bytes) -> str:
        path = self._folder / hashlib.sha256(content).hexdigest()
        if not path.exists() or path.read_bytes() != content:
            atomic.write(path, content, durable=False)
        return path.name

    def _get(self, name: str) -> bytes:
        path = self._folder / Path(name).name
        if not path.is_file() or hashlib.sha256(content := path.read_bytes()).hexdigest() != name:
            raise UserError(f"{path}, a part of that run's source, is missing or damaged. Restore it from a backup.")
        return content

    def store(self, files: Mapping[str, bytes]) -> str:
        return self._put(
            json.dumps({name: self._put(content) for name, content in files.items()}, sort_keys=True).encode()
        )

    def load(self, name: str) -> dict[str, bytes]:
        files = {path: self._get(stored) for path, stored in json.loads(self._get(name)).items()}
        if stray := [path for path in files if Path(path).is_absolute() or ".." in Path(path).parts]:
            raise UserError(f"That run's source names {stray[0]}, outside its folder. It is not restored.")
        return files
