import ast
import json
import shutil
import subprocess
import sys
import threading
import time

import nbformat
import numpy as np
import pytest

from gridmedal import api
from gridmedal.engine.config import load_config
from gridmedal.errors import UserError
from gridmedal.robots.data.recipe_check import checked
from gridmedal.robots.hand_in import solving
from gridmedal.robots.hand_in.flatten import Flattened
from gridmedal.robots.stages import notebook
from samples import table_of
from scratch import TINY
from trainings import robot_model

RECIPES = load_config(robots_recipes=TINY["robots_recipes"]).tasks["robots"].recipes
ONE = """
    import numpy as xp
    TABLE = {}
    TABLE["é"] = 2  # A comment.
    def max(x): return "one's"
    def size(): return len(TABLE)
    def unused(): import yaml
    class Box:
        size = 5
        def get(self, by=size): return size() + by
"""
TWO = """
    import math as xp
    import one
    from one import size as count
    def size(one_size=0):
        from one import Box
        return [f"{one.TABLE['é']}", one.max(1), max(1, 2), count(), Box().get(), xp.floor(1.5), [xp for xp in (7,)]]
"""


def code_of(folder, values):
    notebook.run(folder, "it", checked("here", values)[0])
    return "\n".join(c.source for c in nbformat.read(folder / "solution.ipynb", 4).cells if c.cell_type == "code")


@pytest.fixture
def contest(tmp_path, followers, monkeypatch):
    shutil.copytree(followers / "public/train", tmp_path / "dataset/train")
    shutil.copy(followers / "public/train_answers.json", tmp_path / "dataset/train/labels.json")
    shutil.copytree(followers / "private/test_leaderboard_a", tmp_path / "dataset/test_public")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", ["ensemble", "reference", "trees", "shortest_path"])
def test_it_predicts_what_the_workflow_predicts_with_the_contests_libraries(contest, name):
    code, recipe = code_of(contest, RECIPES[name]), checked("here", RECIPES[name])[0]
    imports = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Import | ast.ImportFrom)]
    libraries = {(getattr(node, "module", None) or node.names[0].name).partition(".")[0] for node in imports}
    assert libraries - sys.stdlib_module_names <= {"numpy", "torch", "sklearn", "scipy"}
    subprocess.run([sys.executable, "-c", code], check=True)
    rows, labels = (json.loads((contest / f"dataset/train/{f}.json").read_bytes()) for f in ("observations", "labels"))
    model = robot_model(contest / "out", table_of(rows, recipe["features"]), np.array(labels, np.uint8), recipe)
    expected = api.act("dataset/test_public/observations.json", model).actions
    assert json.loads((contest / "predictions.json").read_bytes()) == expected


def test_another_library_is_named(own_file, tmp_path):
    group = own_file("fancy", "def compute(table):\n    import yaml\n    return yaml")
    with pytest.raises(UserError, match=r"fancy\.py imports yaml"):
        code_of(tmp_path, RECIPES["trees"] | {"features": [group]})


def test_names_keep_their_meaning_in_one_namespace(own_file):
    script = f"import {own_file('two', TWO)}, {own_file('one', ONE)}\nRESULT = two.size(), int(one.xp.ones(3).sum())"
    flat, seen = Flattened(script, ()), {}
    code = "\n".join([flat.imports(), *(text for *_, text in flat.parts())])
    exec(code, seen)
    assert seen["RESULT"] == (["2", "one's", 2, 1, 6, 1, [7]], 3) and "# A comment." in code and "unused" not in code


@pytest.mark.parametrize(
    ("timed", "left", "expected"),
    [
        ([], 260, 1500),
        ([(1500, 5)], 255, 6000),
        ([(1500, 5), (6000, 14)], 250, 60_000),
        ([(1500, 20), (6000, 65)], 200, 11_833),
        ([(1500, 60), (6000, 180)], 30, None),
        ([(1500, 5), (6000, 14), (60_000, 120)], 120, None),
    ],
)
def test_the_last_training_takes_the_rows_that_there_is_time_for(timed, left, expected):
    assert solving.next_rows(timed, 60_000, left) == expected


def test_at_the_deadline_it_ends_with_the_best_that_it_has(contest, monkeypatch, capsys):
    def learn(table, labels, scratch):
        if len(labels) > 100:
            threading.Event().wait()

    monkeypatch.setattr(solving, "TRIAL_ROWS", (100,))
    solving.solve(learn, lambda _, table: np.eye(6)[[5] * len(table["robot"])], {}, time.monotonic() + 5)
    assert json.loads((contest / "predictions.json").read_bytes()) == [5] * 300
    assert "come from 100 of 1800 training rows" in capsys.readouterr().out
