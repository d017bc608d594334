"""Stage: a recipe and its code → the one notebook that the contest takes."""

import sys
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from pydantic import BaseModel

from gridmedal.common import own_files
from gridmedal.errors import UserError
from gridmedal.robots import kinds
from gridmedal.robots.hand_in.flatten import SCRIPT, Flattened

MAX_BYTES = 2**20
FIRST_STEPS = ("world", "table", "data.snapshots", "missions", "subgoals")
INTRODUCTION = """# Robot Chasing

This notebook predicts each robot's next action. It parses the mission, works out the sub-goal and the way there,
computes features, and fits the model `{model}` to the training snapshots. It holds no weights and no data.

gridmedal wrote it from the code of the recipe `{name}`. Each cell below is one module of that code."""
FIRST_CELL = """import json
import time

DEADLINE = time.monotonic() + 270  # The contest allows 300 s, with the start and the end of the kernel.

# A valid answer before anything else. Better ones replace it.
with open("dataset/test_public/observations.json", encoding="utf-8-sig") as file:
    snapshot_count = len(json.load(file))
with open("predictions.json", "w") as file:
    json.dump([0] * snapshot_count, file)"""


def _written(value: Any, classes: set[type]) -> str:
    """Python for a recipe's settings."""
    if isinstance(value, BaseModel):
        classes.add(type(value))
        return f"{type(value).__name__}({', '.join(f'{key}={_written(item, classes)}' for key, item in value)})"
    if isinstance(value, tuple):
        return f"({''.join(f'{_written(item, classes)}, ' for item in value).rstrip()})"
    return f"[{', '.join(_written(item, classes) for item in value)}]" if isinstance(value, list) else repr(value)


def script(recipe: dict[str, Any]) -> str:
    own, kind, settings = kinds.own_module(recipe["model"]), kinds.kind(recipe["model"]), kinds.settings(recipe)
    imports = ["from gridmedal.robots.hand_in.solving import solve"]
    groups = []
    for number, group in enumerate(recipe["features"]):
        imports.append(
            f"from {own_files.ours_or_own('gridmedal.robots.features', group)} import compute as group{number}"
        )
        groups.append(f"{group!r}: group{number}")
    if kind is own:
        classes: set[type] = set()
        values = "".join(f"\n    {key}={_written(value, classes)}," for key, value in settings)
        imports += [f"from {known.__module__} import {known.__name__}" for known in (type(settings), *classes)]
        imports.append(f"from {own.__name__} import fit, predict")
        written, predict = f"{type(settings).__name__}({values}\n)", "predict"
        learn = "fit(table, labels, RECIPE, scratch)"
    else:
        imports.append("from gridmedal.robots.estimators.fitted import estimated_chances, fit_estimators, seeded")
        imports.append(f"from {own.__name__} import estimator")
        written, predict = repr(kind.arguments(settings)), "estimated_chances"
        new = f"lambda: seeded(estimator, RECIPE, seed={settings.seed})"
        learn = f"fit_estimators(table, labels, {new}, per_robot={settings.per_robot})"
    return "\n".join([
        *imports,
        f"FEATURES = {{{', '.join(groups)}}}",
        f"RECIPE = {written}",
        f"\n\ndef learn(table, labels, scratch):\n    return {learn}\n\n",
        f"solve(learn, {predict}, FEATURES, DEADLINE)",
    ])  # fmt: skip


def run(out: Path, name: str, recipe: dict[str, Any]) -> dict[str, str]:
    code = Flattened(script(recipe), reserved=("DEADLINE",))
    groups = (own_files.ours_or_own("gridmedal.robots.features", group) for group in recipe["features"])
    model = kinds.own_module(recipe["model"]).__name__
    later = [*groups, "gridmedal.robots.derive", model, *(name for name in sys.modules if name.startswith(f"{model}."))]
    cells = [new_markdown_cell(INTRODUCTION.format(name=name, model=recipe["model"]))]
    cells += [new_code_cell(FIRST_CELL), new_code_cell(code.imports())]
    for module, docstring, text in code.parts([*(f"gridmedal.robots.{step}" for step in FIRST_STEPS), *later]):
        title = "The recipe" if module == SCRIPT else module.rpartition(".")[2].replace("_", " ").capitalize()
        cells += [new_markdown_cell(f"## {title}\n{docstring}".strip()), new_code_cell(text)] * bool(text)
    for number, cell in enumerate(cells):
        cell["id"] = f"cell-{number}"  # Not random, so that the same code gives the same bytes.
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    content = nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": kernel})).encode()
    if len(content) > MAX_BYTES:
        raise UserError(
            f"The notebook has {len(content):,} bytes, and the contest takes {MAX_BYTES:,}. Shorten the code."
        )
    (out / "solution.ipynb").write_bytes(content)
    return {"headline": f"notebook of the recipe {name}"}
