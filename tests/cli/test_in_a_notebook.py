"""The API as a notebook uses it: mistakes, displays, NumPy's values, and edits in a running kernel."""

import json

import numpy as np
import pytest

from gridmedal import api
from gridmedal.errors import UserError
from samples import room

PROBABILITIES = ["p_up", "p_down", "p_left", "p_right", "p_pick_up", "p_drop"]


@pytest.fixture
def project(scratch, monkeypatch):
    monkeypatch.chdir(scratch.root)
    scratch.configure(robots_data="own/robots")
    return scratch


def displays(thing):
    return len(repr(thing)) < 300 and "<" in thing._repr_html_()


def test_a_robots_mistakes(project):
    built = api.build("results/robots/holdout.json", options=["-c1"])
    score, table = json.loads(built.read_bytes())["score"], api.predictions("robots")
    assert displays(built) and f"{score:.2f}" in repr(built)
    assert table.groupby("robot")["score"].mean().mean() == pytest.approx(score)
    assert (table[PROBABILITIES].to_numpy().argmax(axis=1) == table["action"]).all()
    assert ((table["action"] == table["label"]) == (table["score"] > 0)).all()
    assert (api.table("train")["label"][table["row"]].to_numpy() == table["label"]).all()
    wrong = table.query("robot == 4 and score == 0")
    gallery = api.show("robots", wrong.head(2))
    assert displays(gallery) and gallery._repr_html_().count("<figure") == 2
    worst = wrong.sort_values("p_label", kind="stable")["row"].iloc[0]
    assert f"row {worst}," in project.gridmedal("errors", "robots", "--where", "robot == 4", "--limit", 1)
    assert "The columns are" in project.gridmedal("errors", "robots", "--where", "robbot == 4", status=1)
    with pytest.raises(UserError, match="not in the holdout"):
        api.show("robots", np.array([10**6]))


def test_a_cuties_mistakes(project):
    table = api.predictions("cuties")
    assert table["score"].mean() == pytest.approx(
        float(api.build("cuties/holdout_dice.txt").read_text().split()[0]), 1e-3
    )
    assert (
        api.probabilities(table).shape == (1, 128, 128) and "data:image/png" in api.show("cuties", table)._repr_html_()
    )
    assert table["id"][0] in project.gridmedal("errors", "cuties")
    assert displays(api.features())


def test_numpy_values_are_taken(project):
    model = api.build("robots/model.safetensors", robots_recipes={"trees": {"iterations": np.int64(3)}})
    plain = room("R.o")
    prediction = api.act([plain | {"image": np.array(plain["image"], np.uint8), "direction": np.int64(0)}], model)
    assert displays(prediction) and prediction.actions == api.act([plain], model).actions
    assert api.sweep("robots", "trees", {"iterations": np.arange(4, 6)}, dry_run=True).attrs["trainings"] == 2


def test_the_api_uses_the_code_that_the_workflow_would_after_each_edit(project):
    image, edges = "own/pets/images/test_0000.png", "(0, 3, 7, 10)"
    for edited in ("(0, 4, 6, 10)", "(0, 2, 8, 10)"):
        project.edit("cuties/features.py", edges, edges := edited)
        with pytest.raises(UserError, match="Train it again"):
            api.segment(image)
        assert displays(api.segment(image, api.build("cuties/model.safetensors")))
