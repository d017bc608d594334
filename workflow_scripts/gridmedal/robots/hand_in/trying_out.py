"""Run a new notebook on a few made-up rows, and compare its predictions with those of the workflow's own code."""

import json
import re
import tempfile
from pathlib import Path
from typing import Any

import msgspec
import nbformat
import numpy as np
from nbformat.v4 import new_code_cell

from gridmedal.common.seeding import seed_everything
from gridmedal.errors import UserError
from gridmedal.robots import kinds
from gridmedal.robots.data import snapshots
from gridmedal.robots.data.probe import made_up_snapshot
from gridmedal.robots.derive import derived
from gridmedal.robots.hand_in import cells, executing
from gridmedal.robots.shortest import shortest_actions
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import Action

ROWS, TEST_ROWS = 720, 200
AGREEMENT = 0.98
"""Another process may round differently, and so break a tie the other way."""
ASKED_FOR = ("numpy", "pandas", "torch", "sklearn")
BROUGHT = ("scipy", "joblib", "threadpoolctl", "dateutil", "sympy", "mpmath", "networkx", "jinja2", "typing_extensions")
ONLY_THE_CONTESTS_LIBRARIES = f"""
import builtins, os, sys

plain_import, root = builtins.__import__, os.path.abspath("{cells.FOLDER}")

def checked_import(name, globals=None, locals=None, fromlist=(), level=0):
    file, library = (globals or {{}}).get("__file__") or "", name.partition(".")[0]
    is_there = library in {(*ASKED_FOR, *BROUGHT)} or library in sys.stdlib_module_names
    is_ours = any(os.path.exists(os.path.join(root, library + ending)) for ending in ("", ".py"))
    if file.startswith(root) and not (level or is_there or is_ours):
        raise ModuleNotFoundError(
            f"{{os.path.relpath(file, root)}} imports {{library}}, which the contest may not have. "
            "The notebook can use only numpy, pandas, torch, scikit-learn and what those bring"
        )
    return plain_import(name, globals, locals, fromlist, level)

builtins.__import__ = checked_import
"""


def _table(rows: list[dict[str, object]], recipe: dict[str, Any]) -> Table:
    items = [msgspec.Raw(msgspec.json.encode(row)) for row in rows]
    return derived(snapshots.parse(items, "made-up rows"), recipe["features"], "made-up rows")


def _predicted_by_the_workflow(train: Table, labels: Array, test: Table, recipe: dict[str, Any]) -> Array:
    kind = kinds.kind(recipe["model"])
    with tempfile.TemporaryDirectory() as scratch:
        seed_everything(recipe.get("seed", 0))
        model = kind.fit(dict(train), labels, kinds.settings(recipe), Path(scratch))
    return kinds.chances_of(recipe["model"], model, test).argmax(axis=1)


def _predicted_by_the_notebook(notebook: nbformat.NotebookNode, files: dict[str, Any]) -> Array:
    guarded = nbformat.from_dict({**notebook, "cells": [new_code_cell(ONLY_THE_CONTESTS_LIBRARIES), *notebook.cells]})
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in files.items():
            Path(scratch, "dataset", name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, "dataset", name).write_bytes(msgspec.json.encode(content))
        nbformat.write(guarded, Path(scratch, "solution.ipynb"))
        executed = executing.execute(Path(scratch))
        if executing.rows_trained_on(executed)[0] < ROWS:
            outputs = "".join(output.get("text", "") for output in nbformat.reads(executed, 4).cells[-1].outputs)
            errors = re.findall(r"^[\w.]+(?:Error|Exception)\b.*", outputs, re.MULTILINE) or ["it ran out of time"]
            raise UserError(f"The notebook failed to train: {errors[-1]}. It is not published.")
        return np.array(json.loads(Path(scratch, "predictions.json").read_bytes()))


def try_out(notebook: nbformat.NotebookNode, recipe: dict[str, Any]) -> None:
    rows = [made_up_snapshot(number) for number in range(ROWS + TEST_ROWS)]
    train_rows, test_rows = rows[:ROWS], rows[ROWS:]
    labels = shortest_actions(_table(train_rows, {"features": []})).argmax(axis=1).astype(np.uint8)
    labels[::2] = np.arange(ROWS // 2) % len(Action)  # So that every robot takes every action a few times.
    files = {
        "train/observations.json": train_rows,
        "train/labels.json": labels.tolist(),
        "test_public/observations.json": test_rows,
    }
    found = _predicted_by_the_notebook(notebook, files)
    train, test = _table(train_rows, recipe), _table(test_rows, recipe)
    expected = _predicted_by_the_workflow(train, labels, test, recipe)
    if (found == expected).mean() >= AGREEMENT:
        return
    # A model with a generator of its own that no seed reaches differs even from itself.
    if (_predicted_by_the_workflow(train, labels, test, recipe) == expected).mean() >= AGREEMENT:
        raise UserError(
            f"On {TEST_ROWS} made-up rows, the notebook predicts {(found != expected).sum()} otherwise than the "
            "workflow, so it is not published. Look for a file or a variable that your code reads: it has none."
        )
