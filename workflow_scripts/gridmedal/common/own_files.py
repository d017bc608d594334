"""Find the modules that users put in `workflow_scripts/`, beside the package or in their working directory."""

import sys
import traceback
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from gridmedal.errors import UserError

PACKAGE = Path(__file__).resolve().parents[1]
FOLDER = "workflow_scripts"


def roots() -> list[Path]:
    folders = (Path(FOLDER).resolve(), PACKAGE.parent)
    return [folder for folder in dict.fromkeys(folders) if folder.name == FOLDER and folder.is_dir()]


def module_file(module: str) -> Path | None:
    """The source of a module of this package or of the user's. Nothing is imported."""
    parts = module.split(".")
    if not all(part.isidentifier() for part in parts):
        return None
    for root in [PACKAGE.parent] if parts[0] == "gridmedal" else roots():
        base = root.joinpath(*parts)
        for path in (base / "__init__.py", base.with_name(f"{base.name}.py")):
            if path.is_file():
                return path
    return None


def ours_or_own(package: str, name: str) -> str:
    """The module that a recipe means by `name`: the one in `package`, else the user's."""
    return f"{package}.{name}" if module_file(f"{package}.{name}") else name


def load(module: str) -> ModuleType:
    """Import it. A name that a model file gives can only ever reach the project's own code."""
    path = module_file(module)
    if path is None:
        raise UserError(f"There is no {FOLDER}/{module}.py. Put that file there, or correct the name in the recipe.")
    # After the libraries, so that none is shadowed, but before the folder of any other checkout.
    others = [entry for entry in sys.path if Path(entry).name == FOLDER]
    sys.path[:] = dict.fromkeys([*(entry for entry in sys.path if entry not in others), *map(str, roots()), *others])
    found = find_spec(module)
    if not found or Path(found.origin or "").resolve() != path.resolve():
        raise UserError(f"{path} has the name of a library. Rename the file, and change the recipe to match.")
    return import_module(module)


def function(module: str, name: str) -> Callable[..., Any]:
    found = getattr(load(module), name, None)
    if not callable(found):
        raise UserError(f"{module_file(module)} has no function `{name}`. docs/extending.md shows what it needs.")
    return found


def blame(error: Exception) -> str:
    """An exception in one line, with the last place in the user's files that it passed through."""
    frames = [
        f for f in traceback.extract_tb(error.__traceback__) if any(map(Path(f.filename).is_relative_to, roots()))
    ]
    own = [frame for frame in frames if not Path(frame.filename).is_relative_to(PACKAGE)] or frames
    return (f"{own[-1].filename}, line {own[-1].lineno}: " if own else "") + f"{type(error).__name__}: {error}"
