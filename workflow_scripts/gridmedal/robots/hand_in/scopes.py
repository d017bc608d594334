"""Find the names in a statement that mean something of its module, and not a local variable."""

import ast
from collections.abc import Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
SCOPES = (*FUNCTIONS, ast.ClassDef, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def bound_by(node: ast.AST) -> Iterator[str]:
    """The names that it binds in the scope that it stands in. Imports aside."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.ExceptHandler) and node.name:
        yield node.name
    elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
        yield node.id
    if isinstance(node, SCOPES):
        escaping = (inner for inner in ast.walk(node) if isinstance(inner, ast.NamedExpr))
        yield from () if isinstance(node, (*FUNCTIONS, ast.ClassDef)) else (inner.target.id for inner in escaping)
    else:
        for child in ast.iter_child_nodes(node):
            yield from bound_by(child)


def _inside(scope: ast.AST) -> list[ast.AST]:
    """A function's defaults and annotations, and a class's bases, belong to the scope around it."""
    if isinstance(scope, (*FUNCTIONS, ast.ClassDef)):
        return [*scope.body] if isinstance(scope.body, list) else [scope.body]
    return list(ast.iter_child_nodes(scope))


def global_uses(
    node: ast.AST, hidden: frozenset[str] = frozenset(), fields: frozenset[str] = frozenset()
) -> Iterator[tuple[ast.Name, list[ast.Attribute]]]:
    """Each such name, with the attributes that follow it. `fields` are a class's, which its methods do not see."""
    chain: list[ast.Attribute] = []
    while isinstance(node, ast.Attribute):
        chain, node = [node, *chain], node.value
    if isinstance(node, ast.Name):
        if node.id not in hidden | fields:
            yield node, chain
        return
    inside = _inside(node) if isinstance(node, SCOPES) else []
    own = frozenset(name for child in inside for name in bound_by(child))
    if isinstance(node, FUNCTIONS):
        own |= {argument.arg for argument in ast.walk(node.args) if isinstance(argument, ast.arg)}
        own -= {name for inner in ast.walk(node) if isinstance(inner, ast.Global) for name in inner.names}
    for child in ast.iter_child_nodes(node):
        if child not in inside:
            yield from global_uses(child, hidden, fields)
        elif isinstance(node, ast.ClassDef):
            yield from global_uses(child, hidden, own)
        else:
            yield from global_uses(child, hidden | own)
