"""Turn a script and the modules that it uses into plain code with one namespace.

Only the definitions that the script reaches are kept, as they are written. A name that was reached through its module,
or that two modules share, gets the module's name in front: `grid.at` becomes `grid_at`.
"""

import ast
import builtins
import re
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.util import resolve_name

from gridmedal.common.own_files import module_file
from gridmedal.errors import UserError
from gridmedal.robots.hand_in.scopes import bound_by, global_uses

ASKED_FOR = ("numpy", "pandas", "torch", "sklearn")
BROUGHT = ("scipy", "joblib", "threadpoolctl", "dateutil", "sympy", "mpmath", "networkx", "jinja2", "typing_extensions")
STAND_INS = "gridmedal.robots.hand_in.stand_ins"
REPLACED = ("gridmedal.common.progress", "gridmedal.common.settings")
SCRIPT = "solution"

Symbol = tuple[str, str]
"""A module and a name in it. For a library: the import without its `as`, and the name that it binds."""
Span = tuple[int, int]


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    span: Span
    """In bytes, with the comments above it and the docstring below it."""
    edits: dict[Span, Symbol | str] = field(default_factory=dict)


def _is_text(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


class Module:
    def __init__(self, name: str, text: bytes | None = None) -> None:
        self.name, self.path = name, module_file(name)
        self.text = (self.path.read_bytes() if text is None and self.path else text or b"").removeprefix(
            b"\xef\xbb\xbf"
        )
        self.text = self.text.replace(b"\r\n", b"\n").rstrip() + b"\n"
        self.tree = ast.parse(self.text)
        self._starts = [0, *(line.end() for line in re.finditer(b"\n", self.text))]
        self.statements: list[Statement] = []
        self.imported: dict[str, str] = {}
        """The dotted name behind each name that it imports from this project."""
        self.libraries: dict[str, list[str]] = {}
        end = 0
        for node in self.tree.body:
            start, end = min(end, self.span(node)[0]), self._starts[node.end_lineno or 0]
            if _is_text(node) and self.statements and self.statements[-1].span[1] == start:
                self.statements[-1].span = self.statements[-1].span[0], end
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self.note(node)
            elif not _is_text(node) and not ast.unparse(node).startswith("if __name__ =="):
                self.statements.append(Statement(node, (start, end)))

    def span(self, node: ast.stmt | ast.expr) -> Span:
        return self._starts[node.lineno - 1] + node.col_offset, self._starts[(node.end_lineno or 1) - 1] + (
            node.end_col_offset or 0
        )

    def note(self, node: ast.Import | ast.ImportFrom) -> list[str]:
        """Take in what it binds. Returns the libraries that it names."""
        package = self.name if self.path and self.path.stem == "__init__" else self.name.rpartition(".")[0]
        origin = (
            resolve_name("." * node.level + (node.module or ""), package) if isinstance(node, ast.ImportFrom) else ""
        )
        libraries = []
        for alias in node.names:
            dotted = f"{origin}.{alias.name}".lstrip(".")
            top, bound = dotted.partition(".")[0], alias.asname or alias.name.partition(".")[0]
            if alias.name == "*":
                raise UserError(f"{self.path} imports * from {origin}. For the notebook, import each name by itself.")
            if module_file(top):
                self.imported[bound] = dotted if origin or alias.asname else top
            else:
                self.libraries.setdefault(bound, []).append(
                    f"from {origin} import {alias.name}" if origin else f"import {dotted}"
                )
                libraries.append(top)
        return libraries


class Flattened:
    def __init__(self, script: str, reserved: tuple[str, ...]) -> None:
        """`reserved` are the names that the script finds already defined."""
        self._reserved = reserved
        self._modules = {SCRIPT: Module(SCRIPT, script.encode())}
        self._seen: set[Statement] = set()
        self._symbols: dict[Symbol, bool] = {}
        """Whether each needs a prefix, because a local variable might otherwise hide it."""
        self._needs: dict[str, dict[str, None]] = {}
        self._enter(self._modules[SCRIPT], everything=True)

    def _module(self, name: str) -> Module:
        name = STAND_INS if name in REPLACED else name
        if name not in self._modules:
            self._modules[name] = Module(name)
        return self._modules[name]

    def _require_allowed(self, library: str, module: Module) -> None:
        if library not in (*ASKED_FOR, *BROUGHT, *sys.stdlib_module_names):
            raise UserError(
                f"{module.path} imports {library}, which the contest may not have. The notebook can use only numpy, "
                "pandas, torch, scikit-learn and what those bring. Do without it, or choose another recipe."
            )

    def _resolved(self, module: Module, name: str, attributes: list[str]) -> tuple[Symbol, int] | None:
        """What `name.attributes` means there, and how many attributes that takes. None for a built-in."""
        if any(name in bound_by(statement.node) for statement in module.statements):
            return (module.name, name), 0
        if name in module.libraries:
            for line in module.libraries[name]:
                self._require_allowed(line.split()[1].partition(".")[0], module)
            return ("\n".join(dict.fromkeys(module.libraries[name])), name), 0
        if name not in module.imported:
            return None
        dotted, taken = module.imported[name], 0
        while module_file(dotted):
            if taken == len(attributes):
                raise UserError(
                    f"{module.path} uses the module {dotted} as a value. For the notebook, name what it needs."
                )
            dotted, taken = f"{dotted}.{attributes[taken]}", taken + 1
        home, _, last = dotted.rpartition(".")
        found = self._resolved(self._module(home), last, attributes[taken:])
        return found and (found[0], taken + found[1])

    def _enter(self, module: Module, everything: bool = False) -> None:
        """A statement that defines nothing is there for its effect, so it comes with any part of its module."""
        if module.name not in self._needs:
            self._needs[module.name] = {}
            for statement in module.statements:
                if everything or not any(bound_by(statement.node)):
                    self._keep(module, statement)

    def _is_settings(self, module: Module, node: ast.stmt) -> bool:
        for base in node.bases if isinstance(node, ast.ClassDef) else ():
            found = isinstance(base, ast.Name) and self._resolved(module, base.id, [])
            if found and found[0][0] in self._modules:
                (home, name), _ = found
                parents = (s.node for s in self._modules[home].statements if name in bound_by(s.node))
                if home == STAND_INS or any(self._is_settings(self._modules[home], parent) for parent in parents):
                    return True
        return False

    def _drop_fields(self, module: Module, statement: Statement) -> None:
        """The notebook gives every setting its value, so their declarations can go."""
        node = statement.node
        assert isinstance(node, ast.ClassDef)
        fields = [inner for inner in node.body if isinstance(inner, ast.AnnAssign | ast.Assign)]
        for inner in fields:
            start, end = module.span(inner)
            statement.edits[module.text.rindex(b"\n", 0, start), end] = ""
        node.body = [inner for inner in node.body if inner not in fields]
        if not node.body:
            statement.edits[end, end] = '\n    """Its values are in the last cell."""'

    def _keep(self, module: Module, statement: Statement) -> None:
        if statement in self._seen:
            return
        self._seen.add(statement)
        node = statement.node
        if self._is_settings(module, node):
            self._drop_fields(module, statement)
        for inner in ast.walk(node):
            if isinstance(inner, ast.Import | ast.ImportFrom):  # It moves to the top.
                for library in module.note(inner):
                    self._require_allowed(library, module)
                statement.edits[module.span(inner)] = "pass"
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            start = module.text.index(f" {node.name}".encode(), module.span(node)[0]) + 1
            statement.edits[start, start + len(node.name.encode())] = module.name, node.name
            self._symbols.setdefault((module.name, node.name), False)
        for name, chain in global_uses(node):
            if found := self._resolved(module, name.id, [link.attr for link in chain]):
                symbol, taken = found
                statement.edits[module.span(chain[taken - 1] if taken else name)] = symbol
                self._symbols[symbol] = self._symbols.get(symbol, False) or bool(taken) or symbol[1] != name.id
                if home := self._modules.get(symbol[0]):
                    self._needs[module.name][home.name] = None
                    self._enter(home)
                    for other in home.statements:
                        if symbol[1] in bound_by(other.node):
                            self._keep(home, other)

    def _names(self) -> dict[Symbol, str]:
        uses, names = Counter(name for _, name in self._symbols), {}
        taken = {*dir(builtins), *self._reserved}
        nodes = [node for statement in self._seen for node in ast.walk(statement.node)]
        written = {
            *uses,
            *(n.id for n in nodes if isinstance(n, ast.Name)),
            *(n.arg for n in nodes if isinstance(n, ast.arg)),
        }
        # Libraries keep their names where they can.
        for symbol in sorted(self._symbols, key=lambda symbol: symbol[0] in self._modules):
            home, name = symbol
            if home in self._modules and (self._symbols[symbol] or uses[name] > 1 or name in taken):
                stem = home.rpartition(".")[2]
                name = f"{stem.upper() if name.isupper() else stem}_{name.lstrip('_')}"
            while name in taken or (name != symbol[1] and name in written):
                name += "_"
            names[symbol] = name
            taken.add(name)
        return names

    def imports(self) -> str:
        lines = set()
        for (statements, _), name in self._names().items():
            for line in statements.splitlines() if statements not in self._modules else ():
                lines.add(line if line.split()[-1].partition(".")[0] == name else f"{line} as {name}")
        return "\n".join(sorted(lines, key=lambda line: (line.startswith("from"), line)))

    def _in_order(self, name: str, order: dict[str, None], above: tuple[str, ...] = ()) -> None:
        for needed in self._needs[name]:
            if needed not in (*above, name, *order):
                self._in_order(needed, order, (*above, name))
        order[name] = None

    def parts(self, first: Sequence[str] = ()) -> list[tuple[str, str, str]]:
        """The name, docstring and code of each module, every one after those that it needs. The script is last.

        As far as that allows, the modules `first` come first, in their order.
        """
        order: dict[str, None] = {}
        for name in (name for name in (*first, SCRIPT) if name in self._needs):
            self._in_order(name, order)
        names, parts = self._names(), []
        for module in map(self._modules.__getitem__, order):
            code = b""
            for statement in filter(self._seen.__contains__, module.statements):
                at, end = statement.span
                for (start, stop), new in sorted(statement.edits.items()):
                    code += module.text[at:start] + (new if isinstance(new, str) else names[new]).encode()
                    at = stop
                code += module.text[at:end]
            parts.append((module.name, ast.get_docstring(module.tree) or "", code.decode().strip()))
        return parts
