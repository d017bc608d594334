"""Hash what a stage's code does: its modules' syntax trees, without comments or docstrings."""

import ast
import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from gridmedal.errors import UserError

PACKAGE = Path(__file__).resolve().parents[1]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@cache
def module_file(module: str) -> Path | None:
    top, *parts = module.split(".")
    base = PACKAGE.joinpath(*parts)
    candidates = (base / "__init__.py", base.with_name(f"{base.name}.py")) if top == "gridmedal" else ()
    return next((path for path in candidates if path.is_file()), None)


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def _spelled(node: object) -> str:
    """Like `ast.dump`, but alike in every Python version, since fields that are empty are left out."""
    if isinstance(node, ast.AST):
        fields = (f"{name}={_spelled(value)}" for name, value in ast.iter_fields(node) if value not in (None, []))
        return f"{type(node).__name__}({','.join(fields)})"
    if isinstance(node, list):
        return f"[{','.join(_spelled(item) for item in node if not _is_docstring(item))}]"
    return ascii(node)


def _imported(tree: ast.Module, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (source, *(f"{source}.{alias.name}" for alias in node.names))


@cache
def source(path: Path) -> bytes:
    """Read once a process, so that the code that is hashed is the code that runs."""
    return path.read_bytes()


@cache
def _analysed(module: str) -> tuple[str, set[str]]:
    path = module_file(module)
    if path is None:
        raise UserError(f"There is no module {module} in {PACKAGE}. Check the name in the recipe.")
    try:
        tree = ast.parse(source(path), path)
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}.") from None
    if tree.body and all(map(_is_docstring, tree.body)):
        tree.body = []
    parent = module.rpartition(".")[0]
    imports = {parent, *_imported(tree, module if path.name == "__init__.py" else parent)}
    # A template or style sheet belongs to the module whose name it shares.
    assets = [
        source(file).hex() for file in sorted(path.parent.glob(f"{path.stem}.*")) if file.suffix in (".html", ".css")
    ]
    return digest([_spelled(tree), *assets]), {name for name in imports if module_file(name)}


def code_hashes(modules: Iterable[str]) -> dict[str, str]:
    """A hash for each of `modules` and every first-party module that they import, however indirectly."""
    found: dict[str, str] = {}
    pending = set(modules)
    while pending:
        module = pending.pop()
        found[module], imports = _analysed(module)
        pending |= imports - found.keys()
    return dict(sorted(found.items()))
