"""What a stage reads beyond its declared inputs: first-party code wherever it lies, and the project's other files."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gridmedal.cache import raw
from gridmedal.cache.code import UNHASHED, assets, module_file, syntax_hash
from gridmedal.cache.launch import is_library
from gridmedal.cache.record import Reads
from gridmedal.common import own_files
from gridmedal.common.digests import digest
from gridmedal.errors import UserError


def fingerprint(name: str) -> str | None:
    path = Path(name).absolute()
    with suppress(OSError, UserError):
        if path.is_dir():
            return digest(sorted(entry for entry in os.listdir(path) if not entry.startswith((".", "__pycache__"))))
        return syntax_hash(path) if path.suffix == ".py" else raw.sha256(path)
    return None


def changed(reads: Mapping[str, str | None]) -> list[str]:
    return [name for name, known in reads.items() if fingerprint(name) != known]


class Listener:
    """Notes them through Python's audit hook, each before it is used. It misses what compiled code opens."""

    def __init__(self, modules: Iterable[str], declared: Iterable[Path], note: Callable[[Reads], None]) -> None:
        self.reads: Reads = {}
        self._note, self._here, self.listening = note, Path.cwd(), True
        self._project = {self._here, *own_files.roots()}
        self._declared = [Path(os.path.abspath(path)) for path in declared]
        hashed = [path for module in (*modules, *UNHASHED) if (path := module_file(module))]
        self._seen = {str(file) for path in hashed for file in (path, *assets(path))}
        sys.addaudithook(self._hear)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "exec", "os.listdir", "os.scandir") or not self.listening:
            return
        named = getattr(arguments[0], "co_filename", None) if event == "exec" else arguments[0]
        if not isinstance(named, str | bytes | os.PathLike):
            return
        name = os.path.abspath(os.fsdecode(named))
        if name in self._seen or is_library(name) or (event != "exec" and name.endswith((".py", ".pyc"))):
            return  # Tracebacks and warnings read source files too. Only code that runs counts.
        if event.startswith("os.") and "importlib" in sys._getframe(1).f_code.co_filename:
            return
        self._seen.add(name)
        path, written = Path(name), event == "open" and arguments[2] & (os.O_TRUNC | os.O_CREAT)
        if not written and self._counts(path, is_code=event == "exec"):
            key = str(path.relative_to(self._here) if path.is_relative_to(self._here) else path)
            self.reads[key] = fingerprint(name)
            self._note(self.reads)

    def _counts(self, path: Path, is_code: bool) -> bool:
        if any(map(path.is_relative_to, self._declared)):
            return False
        if is_code:
            if found := path.suffix == ".py" and path.is_file() and "torchinductor" not in str(path):
                self._project.add(path.parent)  # Its data files may lie beside it.
            return found
        # Libraries look through the import path, and keep their caches and settings in hidden folders.
        inside = (path.relative_to(folder).parts for folder in list(self._project) if path.is_relative_to(folder))
        return str(path) not in sys.path and any(
            parts and not any(p.startswith(".") for p in parts) for parts in inside
        )
