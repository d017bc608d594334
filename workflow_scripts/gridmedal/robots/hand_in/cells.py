"""Write the cells of the contest's notebook: one for each module of the recipe, as it is, and one that runs them."""

import ast
from collections.abc import Sequence
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from pydantic import BaseModel

from gridmedal.common import own_files
from gridmedal.robots import kinds

FOLDER = "solution"
STAND_IN = "gridmedal.robots.hand_in.plain_pydantic"
FIRST_STEPS = tuple(f"gridmedal.robots.{name}" for name in ("world", "missions", "subgoals", "bfs"))
INTRODUCTION = """# Robot Chasing

This notebook predicts each robot's next action. It parses the mission, works out the sub-goal and the way there,
computes features, and fits the model `{model}` to the training snapshots. It holds no weights and no data.

gridmedal wrote it from the code of the recipe `{name}`. Each cell saves one module of that code, unchanged: first the
method, then its helpers. The last cell runs them."""
FIRST_CELL = """import json
import sys
import time
from pathlib import Path

DEADLINE = time.monotonic() + 270  # The contest allows 300 s, with the start and the end of the kernel.

# A valid answer before anything else. Better ones replace it.
snapshots = json.loads(Path("dataset/test_public/observations.json").read_text("utf-8-sig"))
Path("predictions.json").write_text(json.dumps([0] * len(snapshots)))

for package in {packages}:
    Path("{folder}", package).mkdir(parents=True, exist_ok=True)
    Path("{folder}", package, "__init__.py").touch()
sys.path.insert(0, str(Path("{folder}").resolve()))"""


def _as_python(value: Any, classes: set[type]) -> str:
    """Write settings as Python, and collect the classes that this needs."""
    if isinstance(value, BaseModel):
        classes.add(type(value))
        return f"{type(value).__name__}({', '.join(f'{key}={_as_python(item, classes)}' for key, item in value)})"
    if isinstance(value, tuple):
        return f"({''.join(f'{_as_python(item, classes)}, ' for item in value).rstrip()})"
    if isinstance(value, list):
        return f"[{', '.join(_as_python(item, classes) for item in value)}]"
    return repr(value)


def _model_lines(recipe: dict[str, Any]) -> tuple[list[str], str, str, str]:
    """Return the imports, and the Python for the recipe, for fitting and for predicting."""
    own, kind, settings = kinds.own_module(recipe["model"]), kinds.kind(recipe["model"]), kinds.settings(recipe)
    if kind.__name__ == kinds.ESTIMATORS:
        imports = ["from gridmedal.robots.estimators.fitted import estimated_chances, fit_estimators, seeded"]
        new = f"lambda: seeded(model.estimator, RECIPE, seed={settings.seed})"
        fit = f"fit_estimators(table, labels, {new}, per_robot={settings.per_robot})"
        return imports, repr(kind.arguments(settings)), fit, "estimated_chances(fitted, table)"
    if kind is not own:
        imports = ["from gridmedal.robots.own_net.training import Training, fit_nets, predict_with_nets"]
        new = "lambda inputs: model.build(inputs, **RECIPE)"
        fit = f"fit_nets(table, labels, {new}, {kind.training_of(settings)!r}, scratch)"
        return imports, repr(kind.arguments(settings)), fit, f"predict_with_nets(fitted, table, {new})"
    classes: set[type] = {type(settings)}
    values = "".join(f"\n    {key}={_as_python(value, classes)}," for key, value in settings)
    imports = sorted(f"from {known.__module__} import {known.__name__}" for known in classes)
    written = f"{type(settings).__name__}({values}\n)"
    return imports, written, "model.fit(table, labels, RECIPE, scratch)", "model.predict(fitted, table)"


def last_cell(recipe: dict[str, Any]) -> str:
    imports, settings, fit, predict = _model_lines(recipe)
    groups = {group: own_files.ours_or_own("gridmedal.robots.features", group) for group in recipe["features"]}
    lines = [
        f"import {kinds.own_module(recipe['model']).__name__} as model",
        *(f"import {module} as {group}_features" for group, module in groups.items()),
        "from gridmedal.common.seeding import seed_everything",
        "from gridmedal.robots.hand_in.solving import solve",
        *imports,
        "",
        f"FEATURES = {{{', '.join(f'{group!r}: {group}_features.compute' for group in groups)}}}",
        f"RECIPE = {settings}",
        f"\n\ndef learn(table, labels, scratch):\n    seed_everything({recipe.get('seed', 0)})\n    return {fit}",
        f"\n\ndef predict(fitted, table):\n    return {predict}\n\n",
        "solve(learn, predict, FEATURES, DEADLINE)",
    ]
    return "\n".join(lines)


def _saving(file: str, text: str) -> NotebookNode:
    return new_code_cell(f"%%writefile {FOLDER}/{file}\n{text}")


def all_cells(name: str, recipe: dict[str, Any], modules: Sequence[str]) -> list[NotebookNode]:
    model = kinds.own_module(recipe["model"]).__name__
    parts: dict[str, list[NotebookNode]] = {"The task": [], "Features": [], "The model": [], "Helpers": []}
    packages = {module.rpartition(".")[0].replace(".", "/") for module in modules} - {""}
    for module in (*(step for step in FIRST_STEPS if step in modules), *(m for m in modules if m not in FIRST_STEPS)):
        path = own_files.module_file(module)
        assert path is not None
        text, stem = decode_source(path.read_bytes()), module.replace(".", "/")
        if path.name == "__init__.py":
            packages.add(stem)
            if len(ast.parse(text).body) <= (ast.get_docstring(ast.parse(text)) is not None):
                continue
        if module in FIRST_STEPS:
            part = "The task"
        elif module.rpartition(".")[2] in recipe["features"]:
            part = "Features"
        else:
            part = "The model" if module == model or module.startswith(f"{model}.") else "Helpers"
        file = f"{stem}/__init__.py" if path.name == "__init__.py" else f"{stem}.py"
        parts[part].append(_saving("pydantic.py" if module == STAND_IN else file, text.strip("\ufeff") or "\n"))
    packages |= {str(parent) for package in packages for parent in Path(package).parents} - {"."}
    cells = [
        new_markdown_cell(INTRODUCTION.format(name=name, model=recipe["model"])),
        new_code_cell(FIRST_CELL.format(folder=FOLDER, packages=sorted(packages))),
    ]
    for title, own in parts.items():
        cells += [new_markdown_cell(f"## {title}"), *own] if own else []
    return [*cells, new_markdown_cell("## Train, and predict"), new_code_cell(last_cell(recipe))]
