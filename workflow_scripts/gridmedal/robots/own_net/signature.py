"""Read what a net's `build` takes without importing its file. Importing torch would add seconds to each edit."""

import ast
import symtable
from collections.abc import Callable
from pathlib import Path
from typing import Any


def empty_build(path: Path) -> Callable[..., Any] | None:
    """Return a function with the parameters of `build` and no body, or None if only importing the file can tell."""
    tree = ast.parse(path.read_bytes())
    names = set(symtable.symtable(ast.unparse(tree), "<names>", "exec").get_identifiers())
    may_be_another_kind = names & {"estimator", "fit"} or " import *" in ast.unparse(tree)
    builds = [node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name == "build"]
    if may_be_another_kind or len(builds) != 1 or builds[0].decorator_list:
        return None
    parameters = builds[0].args
    if any(isinstance(getattr(node, "annotation", None), ast.Constant) for node in ast.walk(parameters)):
        return None
    namespace: dict[str, Callable[..., Any]] = {}
    try:
        exec(f"def build({ast.unparse(parameters)}): ...", namespace)
    except Exception:  # A default or an annotation uses a name of the file.
        return None
    return namespace["build"]
