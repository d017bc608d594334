"""Hash what a stage's code does: its modules' syntax trees, without comments or docstrings."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from gridmedal.cache.memo import recall
from gridmedal.common import own_files
from gridmedal.common.digests import digest
from gridmedal.errors import UserError

UNHASHED = frozenset(
    f"gridmedal.{name}"
    for name in ("errors", "common.atomic", "common.device", "common.memory", "common.own_files", "common.progress")
)
"""Modules that decide no result: they report, write safely, find files, or choose the device."""
ASSETS = (".html", ".css")
"""A template or style sheet belongs to the module whose name it shares."""

module_file = cache(own_files.module_file)


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def _spell_out(node: object) -> str:
    """Like `ast.dump`, but alike in every Python version, since fields that are empty are left out."""
    if isinstance(node, ast.AST):
        fields = (f"{name}={_spell_out(value)}" for name, value in ast.iter_fields(node) if value not in (None, []))
        return f"{type(node).__name__}({','.join(fields)})"
    if isinstance(node, list):
        return f"[{','.join(_spell_out(item) for item in node if not _is_docstring(item))}]"
    return ascii(node)


def _imports_of(tree: ast.Module, package: str) -> Iterator[str]:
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


def _parse(path: Path) -> ast.Module:
    try:
        tree = ast.parse(source(path), path)
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}.") from None
    if all(map(_is_docstring, tree.body)):
        tree.body = []
    return tree


def syntax_hash(path: Path) -> str:
    return digest(_spell_out(_parse(path)))


def assets(path: Path) -> list[Path]:
    return [file for file in map(path.with_suffix, ASSETS) if file.exists()]


@cache
def _analyse(module: str) -> tuple[str, set[str]]:
    """Return the module's hash, and the first-party modules that it imports."""
    path, parent = module_file(module), module.rpartition(".")[0]
    if path is None:
        raise UserError(f"There is no {own_files.FOLDER}/{module.replace('.', '/')}.py. Write it, or correct the name.")
    package = module if path.name == "__init__.py" else parent
    # Parsing is slow, so its outcome is remembered for as long as neither that file nor this one changes.
    both_files = hashlib.sha256(source(Path(__file__)) + source(path)).hexdigest()
    try:
        syntax, imports = recall(
            [package, both_files], lambda: (syntax_hash(path), [*_imports_of(_parse(path), package)])
        )
    except ImportError as error:
        raise UserError(f"{path}: {error}. Import the module by its name.") from None
    own = {name for name in {parent, *imports} if _may_be_own(name) and module_file(name)}
    return digest([syntax, *(source(file).hex() for file in assets(path))]), own


def _may_be_own(name: str) -> bool:
    """Most imported names are a library's, or a function's. This rules them out with few looks at the disk."""
    parent = name.rpartition(".")[0]
    if not parent:
        return True
    if not _is_own_package(name.partition(".")[0]):
        return False
    parent_file = module_file(parent)
    return parent_file is None or parent_file.name == "__init__.py"


@cache
def _is_own_package(name: str) -> bool:
    return name == "gridmedal" or any((root / name).is_dir() for root in own_files.roots())


def code_hashes(modules: Iterable[str], left_out: frozenset[str] = UNHASHED) -> dict[str, str]:
    """Hash each of `modules` and every first-party module that they import, however indirectly."""
    found: dict[str, str] = {}
    pending = set(modules)
    while pending:
        module = pending.pop()
        found[module], imports = _analyse(module)
        pending |= imports - found.keys() - left_out
    return dict(sorted(found.items()))


def text_hashes(modules: Iterable[str]) -> dict[str, str]:
    """Hash the same modules by their very bytes, and leave none out. This is for a stage that copies them."""
    paths = {name: module_file(name) for name in code_hashes(modules, left_out=frozenset())}
    return {name: digest(source(path).hex()) for name, path in paths.items() if path}
