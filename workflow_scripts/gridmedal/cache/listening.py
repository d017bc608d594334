"""Note all that a stage reads beyond its declared inputs: code, files and environment variables.

Three things report here: Python's audit hook, the paths that `path_spotting.py` finds, and `os.environ`. What none
of them can follow, such as another program, is an error unless the module declares its files in `READS`.
"""

import ast
import glob
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from types import FrameType
from typing import Any

from gridmedal.cache import raw, reads
from gridmedal.cache.code import UNHASHED, assets, module_file
from gridmedal.cache.launch import STANDARD_LIBRARY, is_library
from gridmedal.cache.path_spotting import DECLARATION, Use, spot_paths
from gridmedal.cache.record import Reads
from gridmedal.common import own_files
from gridmedal.errors import UserError

MAX_FILES = 10_000
"""In a folder that is read whole."""
MAX_TEXT = 4000
WORD = re.compile(r"""[^\s'"(),;=?]*[./][^\s'"(),;=?]*""")
"""What may be a path inside a longer text, such as a query."""
LIKE_A_FILE = re.compile(r"[^\n]*(/|\.[A-Za-z]\w*$)")
NO_DATA = ("/proc/", "/sys/", "/dev/")
MACHINERY = {"data", "stages", "scoring", "simulator", "hand_in", "common", "report", "cache"}
"""The package's folders whose strings name files of declared inputs, and not files of the project."""
UNTRACKABLE = {
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn"), "starts another program"),
    **dict.fromkeys(("urllib.Request", "http.client.connect"), "reads from the network"),
}

_JOIN = PurePath.__truediv__
_listeners: list["Listener"] = []


def note(value: Any, use: str) -> Any:
    """Take note of `value` if it is a path, or a list of paths."""
    if use == Use.LISTED:
        is_lazy = isinstance(value, Iterator)
        return (note(path, Use.MENTION) for path in value) if is_lazy else note(value, Use.MENTION)
    if isinstance(value, str | PurePath):
        for listener in _listeners:
            listener.note_text(str(value), Use(use))
    elif isinstance(value, list | tuple) and value and isinstance(value[0], str | PurePath) and use != Use.WRITE:
        for item in value:
            note(item, use)
    return value


def note_settings(settings: object) -> None:
    """A recipe may name a file."""
    if isinstance(settings, dict | list):
        for value in settings.values() if isinstance(settings, dict) else settings:
            note_settings(value)
    elif isinstance(settings, str) and LIKE_A_FILE.match(settings):
        note(settings, Use.MENTION)


def prepare(source: bytes, file: str) -> bytes | ast.Module:
    """Get a first-party module ready to be compiled. `launch.py` calls this."""
    if not _listeners:
        return source
    path, listener = Path(file), _listeners[-1]
    listener.own_files.add(file)
    is_machinery = path.is_relative_to(own_files.PACKAGE) and path.parent.name in MACHINERY
    if is_machinery and not re.search(rb"\.read_(parquet|table|csv|feather)\(\s*f?['\"]|^READS", source, re.MULTILINE):
        return source
    tree, texts = spot_paths(source, file)
    if not is_machinery:
        listener.method_files.add(file)
        for text in texts:
            listener.note_text(text, Use.MENTION)
    return tree


def _caller(frame: FrameType | None) -> FrameType | None:
    """Find the nearest frame that is not of the standard library."""
    while frame:
        file = frame.f_code.co_filename
        if not file.startswith((STANDARD_LIBRARY, "<frozen")) or "-packages/" in file:
            break
        frame = frame.f_back
    return frame


def _note_variable(name: str) -> None:
    frame: FrameType | None = sys._getframe(2)
    # `get`, `in`, `getenv` and `expandvars` come through these. Others, such as tempfile, read for their own ends.
    while frame and frame.f_globals.get("__name__") in ("os", "posixpath", "collections.abc", "_collections_abc"):
        frame = frame.f_back
    for listener in _listeners:
        if frame and frame.f_code.co_filename in listener.own_files:
            listener.add(name, Use.READ)


class _WatchedEnvironment(os._Environ):  # type: ignore[type-arg]
    def __getitem__(self, name: str) -> str:
        if not reads.OF_THE_MACHINE.fullmatch(name):
            _note_variable(reads.VARIABLE + name)
        return str(super().__getitem__(name))

    def __iter__(self) -> Iterator[str]:
        _note_variable(reads.ALL_VARIABLES)
        return super().__iter__()


def _join_and_note(path: PurePath, name: Any) -> Any:
    """Join as `folder / name` does, and take note of the path if the user's code asked for it."""
    joined = _JOIN(path, name)
    if _listeners and sys._getframe(1).f_code.co_filename in _listeners[-1].method_files:
        note(joined, Use.MENTION)
    return joined


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if _listeners:
        if event in ("open", "exec", "os.listdir", "os.scandir", "sqlite3.connect"):
            _listeners[-1].hear_of_a_file(event, arguments)
        elif event in UNTRACKABLE:
            _listeners[-1].require_a_declaration(event)


def read_log(log: Path) -> Reads:
    """A file that was only mentioned and then written is an output, and does not count."""
    found: Reads = {}
    was_read, was_written = set(), set()
    for line in log.read_text().splitlines() if log.exists() else ():
        name, use, fingerprint = json.loads(line)
        if use == Use.WRITE:
            was_written.add(name)
            continue
        found.setdefault(name, fingerprint)
        if use != Use.MENTION and name not in was_written:
            was_read.add(name)
    return {name: fingerprint for name, fingerprint in found.items() if name in was_read or name not in was_written}


class Listener:
    """While it is entered, it appends to `log`. A file serves forked workers too, and an attempt that resumes."""

    _is_installed = False

    def __init__(self, modules: Iterable[str], declared: Iterable[Path], log: Path) -> None:
        self._log, self._here = log, Path.cwd()
        self._project = {self._here, *own_files.roots()}
        self._declared = tuple(os.path.join(os.path.abspath(path), "") for path in (*declared, log))
        hashed = [path for module in (*modules, *UNHASHED) if (path := module_file(module))]
        self._hashed = {str(file) for path in hashed for file in (path, *assets(path))}
        self._noted: set[tuple[str, Use]] = set()
        self._problem: UserError | None = None
        self.own_files: set[str] = set()
        self.method_files: set[str] = set()
        """Those of `own_files` that are not in `MACHINERY`."""

    def __enter__(self) -> "Listener":
        if not Listener._is_installed:
            Listener._is_installed = True
            sys.addaudithook(_hear)
            os.environ.__class__ = _WatchedEnvironment
            PurePath.__truediv__ = _join_and_note  # type: ignore[method-assign]
        self._log.parent.mkdir(parents=True, exist_ok=True)
        self._stream = os.open(self._log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
        _listeners.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        _listeners.remove(self)
        os.close(self._stream)
        if self._problem:  # The stage may have caught it.
            raise self._problem

    def add(self, name: str, use: Use) -> None:
        if (name, use) not in self._noted:
            self._noted.add((name, use))
            fingerprint = None if use == Use.WRITE else reads.fingerprint(name)
            os.write(self._stream, json.dumps([name, use, fingerprint]).encode() + b"\n")

    def _add_path(self, given: str, use: Use) -> None:
        name = os.path.abspath(given)
        inside = name + os.sep
        if not (name in self._hashed or is_library(name) or inside.startswith((*self._declared, *NO_DATA))):
            path = Path(name)
            self.add(str(path.relative_to(self._here)) if path.is_relative_to(self._here) else name, use)

    def _fail(self, message: str) -> None:
        self._problem = UserError(message)
        raise self._problem

    def note_text(self, text: str, use: Use) -> None:
        if not 0 < len(text) < MAX_TEXT or "\0" in text or (f"text {text}", use) in self._noted:
            return
        self._noted.add((f"text {text}", use))
        path = os.path.expanduser(text)
        folder_of_a_pattern = os.path.dirname(path.partition("*")[0])
        self._watch_folder(folder_of_a_pattern if "*" in path else path)
        if os.path.isfile(path) or use == Use.WRITE:
            self._add_path(path, use)
        elif use == Use.READ_ALL and os.path.isdir(path):
            self._note_folder(Path(path))
        elif use != Use.MENTION and "*" in path:
            self._add_path(folder_of_a_pattern or ".", Use.READ)
            note(sorted(glob.glob(path, recursive=True)), use)
        elif use != Use.MENTION and not os.path.exists(path) and (use == Use.READ_ALL or LIKE_A_FILE.match(path)):
            self._add_path(path, use)
        else:
            for word in WORD.findall(text):
                if word != text or word.startswith("file:"):
                    self.note_text(word.removeprefix("file:"), Use.READ if "/*" in word else Use.MENTION)

    def _watch_folder(self, path: str) -> None:
        """If the user's code names a folder, what is opened in there counts, though it lies outside the project."""
        has_a_name = bool(path.strip("/."))  # A bare "/" or ".." is more often a separator than a folder of data.
        if has_a_name and os.path.isdir(path):
            self._project.add(Path(os.path.abspath(path)))

    def _note_folder(self, folder: Path) -> None:
        if os.path.join(os.path.abspath(folder), "").startswith(self._declared):
            return
        files = raw.visible_files(folder)
        if len(files) > MAX_FILES:
            self._fail(f"A stage reads the folder {folder}, which has over {MAX_FILES:,} files. Pack them into one.")
        for path in {folder, *files, *(file.parent for file in files)}:
            self._add_path(str(path), Use.READ)

    def hear_of_a_file(self, event: str, arguments: tuple[Any, ...]) -> None:
        named = getattr(arguments[0], "co_filename", None) if event == "exec" else arguments[0]
        if not isinstance(named, str | bytes | os.PathLike):
            return
        name = os.path.abspath(os.fsdecode(named))
        if is_library(name) or name in self._hashed:
            return
        if event == "sqlite3.connect":
            file = os.fsdecode(named).removeprefix("file:").partition("?")[0]
            for part in [file, f"{file}-wal"] if os.path.isfile(file) else []:
                if os.path.isfile(part) and os.path.getsize(part):
                    self._add_path(part, Use.READ)
        elif event == "exec":
            if name.endswith(".py") and os.path.isfile(name) and "torchinductor" not in name:
                self._project.add(Path(name).parent)  # Its data files may lie beside it.
                self._add_path(name, Use.READ)
        elif event == "open" and arguments[2] & (os.O_TRUNC | os.O_CREAT):
            self._add_path(name, Use.WRITE)
        elif self._is_the_projects_data(name) and "importlib" not in sys._getframe(2).f_code.co_filename:
            self._add_path(name, Use.READ)

    def _is_the_projects_data(self, name: str) -> bool:
        """Libraries look through the import path, read sources for tracebacks, and keep caches in hidden folders."""
        if name in sys.path or name == str(self._here) or name.endswith((".py", ".pyc")):
            return False
        path = Path(name)
        inside = [path.relative_to(folder).parts for folder in list(self._project) if path.is_relative_to(folder)]
        return any(not any(part.startswith(".") for part in parts) for parts in inside)

    def require_a_declaration(self, event: str) -> None:
        """Libraries start programs for their own ends, so only the user's own calls count. Any download does."""
        frame = _caller(sys._getframe(2))
        while frame and "network" in UNTRACKABLE[event] and frame.f_code.co_filename not in self.own_files:
            frame = frame.f_back
        if frame and frame.f_code.co_filename in self.own_files and DECLARATION not in frame.f_globals:
            self._fail(
                f"{frame.f_code.co_filename}, line {frame.f_lineno} {UNTRACKABLE[event]}, so gridmedal cannot tell "
                "when its result is out of date. List what that reads at the top of the file, as in "
                f'{DECLARATION} = ["prior.bin"]. Write {DECLARATION} = [] if it reads nothing that can change.'
            )
