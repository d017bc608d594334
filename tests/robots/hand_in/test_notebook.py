import json
import re
import shutil
import subprocess
import threading
import time

import nbformat
import numpy as np
import pytest

from gridmedal import api
from gridmedal.engine.config import load_config
from gridmedal.errors import UserError
from gridmedal.robots.data.recipe_check import checked
from gridmedal.robots.hand_in import executing, solving, trying_out
from gridmedal.robots.stages import notebook
from samples import table_of
from scratch import TINY
from trainings import robot_model

RECIPES = load_config(robots_recipes=TINY["robots_recipes"]).tasks["robots"].recipes
NEEDS_PYTHONS_MEANING = {
    "future": "from __future__ import annotations\nclass A:\n    def b(self) -> A: return self\nSIZE = 3\n",
    "rebinding": "SIZE = None\ndef set_size():\n    global SIZE\n    SIZE = 3\nset_size()\n",
    "effect": "import sklearn.experimental.enable_iterative_imputer\n"
    "from sklearn.impute import IterativeImputer\nSIZE = 3\n",
}


def built(folder, values):
    robots = load_config(robots_recipes={"it": values}).tasks["robots"]
    notebook.run(folder, "it", robots.recipe_settings("it"), robots.notebook_modules("it"))
    return nbformat.read(folder / "solution.ipynb", 4)


@pytest.fixture
def contest(tmp_path, followers, monkeypatch):
    shutil.copytree(followers / "public/train", tmp_path / "dataset/train")
    shutil.copy(followers / "public/train_answers.json", tmp_path / "dataset/train/labels.json")
    shutil.copytree(followers / "private/test_leaderboard_a", tmp_path / "dataset/test_public")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", ["ensemble", "reference", "trees", "shortest_path"])
def test_it_predicts_what_the_workflow_predicts(contest, name, monkeypatch):
    monkeypatch.setattr(notebook, "try_out", lambda *_: None)  # This test does the same, and exactly.
    written, recipe = built(contest, RECIPES[name]), checked("here", RECIPES[name])[0]
    written.cells.insert(0, nbformat.v4.new_code_cell(trying_out.ONLY_THE_CONTESTS_LIBRARIES))
    nbformat.write(written, contest / "solution.ipynb")
    assert executing.rows_trained_on(executing.execute(contest)) == (1800, 1800)
    rows, labels = (json.loads((contest / f"dataset/train/{f}.json").read_bytes()) for f in ("observations", "labels"))
    model = robot_model(contest / "out", table_of(rows, recipe["features"]), np.array(labels, np.uint8), recipe)
    expected = api.act("dataset/test_public/observations.json", model).actions
    assert json.loads((contest / "predictions.json").read_bytes()) == expected


def test_each_module_is_in_it_unchanged(own_file, tmp_path):
    compute = "def compute(table):\n    return {'a': table['cell'] % SIZE}"
    groups = [own_file(name, text + compute) for name, text in NEEDS_PYTHONS_MEANING.items()]
    sources = [cell.source for cell in built(tmp_path, RECIPES["trees"] | {"features": groups}).cells]
    for name, text in NEEDS_PYTHONS_MEANING.items():
        assert f"%%writefile solution/{name}.py\n{text}{compute}" in sources


@pytest.mark.parametrize(
    ("line", "message"),
    [("import yaml", r"fancy\.py imports yaml"), ("open('beside.txt')", "FileNotFoundError")],
)
def test_a_notebook_that_would_crash_is_not_published(own_file, tmp_path, line, message):
    (tmp_path / "beside.txt").touch()
    group = own_file("fancy", f"def compute(table):\n    {line}\n    return {{'a': table['cell']}}")
    with pytest.raises(UserError, match=message):
        built(tmp_path, {"model": "shortest_path", "features": [group]})
    assert not (tmp_path / "solution.ipynb").exists()


def test_an_edit_to_any_module_in_it_is_noticed_and_its_withdrawal_says_the_way_back(scratch):
    target, recipe = "results/robots/solution.ipynb", ("--config", "robots_recipe=trees")
    scratch.snakemake(target, *recipe)
    before = (scratch / target).read_bytes()
    scratch.change("common/progress.py")
    assert "robots_notebook" in scratch.snakemake(target, "--dry-run", *recipe)
    output = scratch.snakemake("results/robots/holdout.json", *recipe)
    assert not (scratch / target).exists()
    subprocess.run(re.search(r"cp .*solution\.ipynb", output)[0], shell=True, cwd=scratch.root, check=True)
    assert (scratch / target).read_bytes() == before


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
