"""Find the modules that users put in `workflow_scripts/`, beside the package or in their working directory."""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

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
    sys.path += [str(root) for root in roots() if str(root) not in sys.path]
    found = find_spec(module)
    if not found or Path(found.origin or "").resolve() != path.resolve():
        raise UserError(f"{path} has the name of a library. Rename the file, and change the recipe to match.")
    return import_module(module)
