"""Spot the paths in first-party code, so that a file counts whichever library opens it.

Python's audit hook misses what compiled code opens, such as pyarrow or safetensors. But the path has to come from
the user's code. So as a module is compiled, each expression that may be a path is passed through `listening.note`,
which returns it unchanged. Arithmetic is left alone, and so is all that numba or torch.compile would look at.
`folder / name` looks like arithmetic, so `listening.py` watches for that itself.
"""

import ast
import re
from enum import StrEnum


class Use(StrEnum):
    MENTION = "mention"
    """It counts if it is a file."""
    READ = "read"
    """It counts even if it is missing."""
    READ_ALL = "read all"
    """The same, and a folder counts with all its files."""
    WRITE = "write"
    LISTED = "listed"
    """It is a list of paths or yields them, and each is a mention."""


NOTE = "__gridmedal_note__"
DECLARATION = "READS"
USE_BY_FUNCTION_NAME = {
    Use.WRITE: re.compile(r"save|write|dump|export|^to_(csv|parquet|feather|json|pickle|hdf)|^(print|remove|unlink)$"),
    Use.READ_ALL: re.compile(r"^(read|scan)_|[dD]ataset$|^(load_from|from_pretrained)"),
    Use.READ: re.compile(
        r"(?<!th)read$|load|open|File$|_file$|memory_map|exists$|^(is_?file|is_?dir|getsize|access|listdir|scandir|walk)$"
    ),
}
MAKES_A_PATH = re.compile(r"Path|join|joinpath|format|with_name|with_suffix|with_stem|expanduser|expandvars|getenv")
LISTS_PATHS = re.compile(r"[ir]?glob|iterdir")
ON_THE_PATH_ITSELF = re.compile(r"exists|is_file|is_dir|read_text|read_bytes|open")


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str))


def _function_name(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


class Spotter(ast.NodeTransformer):
    def __init__(self) -> None:
        self.texts: set[str] = set()
        """The module's literal strings."""
        self.changed_anything = False

    def _wrap(self, node: ast.expr, use: Use) -> ast.expr:
        if isinstance(node, ast.Starred):
            return node
        self.changed_anything = True
        return ast.copy_location(ast.Call(ast.Name(NOTE, ast.Load()), [node, ast.Constant(use.value)], []), node)

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if isinstance(node.value, str):
            self.texts.add(node.value)
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        for part in node.values:  # A format's own specification is an f-string too, and must stay one.
            if isinstance(part, ast.FormattedValue):
                part.value = self.visit(part.value)
        return self._wrap(node, Use.MENTION)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        joins_text = _is_text(node.left) or _is_text(node.right)
        self.generic_visit(node)
        return self._wrap(node, Use.MENTION) if joins_text and not isinstance(node.op, ast.BitOr) else node

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        self.generic_visit(node)
        if any(getattr(target, "id", "") == DECLARATION for target in node.targets):
            node.value = self._wrap(node.value, Use.READ_ALL)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        name = _function_name(node)
        use = next((use for use, pattern in USE_BY_FUNCTION_NAME.items() if pattern.search(name)), None)
        if use and isinstance(node.func, ast.Attribute) and ON_THE_PATH_ITSELF.fullmatch(name):
            node.func.value = self._wrap(node.func.value, Use.MENTION if name == "open" else Use.READ)
        if name == "open":  # It may be for writing. If it is for reading, the audit hook will tell.
            use = Use.MENTION
        if use:
            later = Use.WRITE if use == Use.WRITE else Use.MENTION
            node.args = [self._wrap(value, later if place else use) for place, value in enumerate(node.args)]
            for keyword in node.keywords:
                keyword.value = self._wrap(keyword.value, use if not node.args else later)
        if LISTS_PATHS.fullmatch(name):
            return self._wrap(node, Use.LISTED)
        return self._wrap(node, Use.MENTION) if MAKES_A_PATH.fullmatch(name) else node


def spot_paths(source: bytes, file: str) -> tuple[ast.Module, set[str]]:
    """Return the module's tree with its paths passed through `note`, and its literal strings."""
    spotter = Spotter()
    tree = spotter.visit(ast.parse(source, file))
    if spotter.changed_anything:
        # Only a docstring and imports from __future__ may come before it.
        futures = [place for place, node in enumerate(tree.body, 1) if getattr(node, "module", "") == "__future__"]
        place = max(futures, default=0 if ast.get_docstring(tree) is None else 1)
        tree.body.insert(place, ast.ImportFrom("gridmedal.cache.listening", [ast.alias("note", NOTE)], 0))
    return ast.fix_missing_locations(tree), spotter.texts
