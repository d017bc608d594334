"""Run an API call on the code that the workflow would use.

That is the folder's own copy after `gridmedal init`, and any file as it is on the disk now. Python keeps a module as
it was when first imported. So where that is not the workflow's code, the call gets a set of modules of its own, and
the caller's modules are put back afterwards.
"""

import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

import psutil

from gridmedal import errors
from gridmedal.common import own_files
from gridmedal.engine import project

State = tuple[Path, tuple[tuple[str, int], ...]]
"""The package's folder, and when each first-party file was last changed."""

_own_modules: dict[State, dict[str, ModuleType]] = {}
_roots_seen: list[list[Path]] = []


def _state() -> State:
    package = project.OWN_PACKAGE.resolve() if project.has_own_copy() else own_files.PACKAGE
    files = []
    for folder in dict.fromkeys([package, *own_files.roots()]):
        for parent, folders, names in os.walk(folder, followlinks=True):
            folders[:] = [name for name in folders if name.isidentifier() and name not in ("gridmedal", "__pycache__")]
            files += [os.path.join(parent, name) for name in names if name.endswith(".py")]
    return package, tuple((file, os.stat(file).st_ctime_ns) for file in sorted(files) if os.path.exists(file))


def _loaded_code_will_do(state: State) -> bool:
    package, files = state
    _roots_seen.append(_roots_seen.pop() if _roots_seen else own_files.roots())
    started = psutil.Process().create_time() * 1e9
    unchanged = all(changed < started for _, changed in files)
    return package == own_files.PACKAGE and unchanged and _roots_seen[0] == own_files.roots()


def _take_out_first_party() -> dict[str, ModuleType]:
    own = {path.stem for root in own_files.roots() for path in root.iterdir()} | {"gridmedal"}
    taken = {}
    for name, module in list(sys.modules.items()):
        top = name.partition(".")[0]
        if top in own and (top == "gridmedal" or f"/{own_files.FOLDER}/" in str(getattr(module, "__spec__", ""))):
            taken[name] = sys.modules.pop(name)
    return taken


def _import_afresh(package: Path) -> None:
    spec = importlib.util.spec_from_file_location("gridmedal", package / "__init__.py")
    assert spec is not None
    sys.modules["gridmedal"] = importlib.util.module_from_spec(spec)
    importlib.invalidate_caches()
    importlib.import_module("gridmedal.cache.launch").compile_from_source()
    # The caller catches the class that it has imported.
    vars(importlib.import_module("gridmedal.errors"))["UserError"] = errors.UserError
    vars(importlib.import_module("gridmedal.api"))["is_current"] = True


@contextmanager
def current_api() -> Iterator[ModuleType | None]:
    """Yield that code's `gridmedal.api`, or None if it is the one already loaded."""
    state = _state()
    if _loaded_code_will_do(state):
        yield None
        return
    callers, finders = _take_out_first_party(), list(sys.meta_path)
    try:
        # A finder of the caller's package would lead back to the caller's code.
        sys.meta_path[:] = [finder for finder in finders if getattr(finder, "__name__", "") != "OwnCode"]
        if state in _own_modules:
            sys.modules.update(_own_modules[state])
            sys.modules["gridmedal.cache.launch"].compile_from_source()
        else:
            _own_modules.clear()
            _import_afresh(state[0])
        yield sys.modules["gridmedal.api"]
    finally:
        used = _take_out_first_party()
        if "gridmedal.api" in used:
            _own_modules[state] = used
        sys.modules.update(callers)
        sys.meta_path[:] = finders
