import pandas as pd
import pytest
import yaml

from gridmedal import api
from gridmedal.errors import UserError
from gridmedal.experiments import grid
from scratch import LEADERBOARD

PICKY = """
    from sklearn.tree import DecisionTreeClassifier


    def estimator(depth):
        return DecisionTreeClassifier(max_depth=depth)
"""


def test_values_lists_and_dotted_keys():
    found = grid.parse(["net.widths=[4,8],[8,16]", "rate=1e-3,0.001,2", "features=[on],[a, b]", "members.1.nets=3"])
    assert list(found.values()) == [[[4, 8], [8, 16]], [0.001, 0.001, 2], [["on"], ["a", "b"]], [3]]
    points, base = grid.combine(found, 1), {"net": {"kind": "lean"}, "members": [{"nets": 1}, {"nets": 2, "b": 0}]}
    assert len(points) == 8 and grid.nest(points[0], base) == {
        "net": {"widths": [4, 8]}, "rate": 0.001, "features": ["on"], "members": [{"nets": 1}, {"nets": 3, "b": 0}],
    }  # fmt: skip


@pytest.mark.parametrize(
    ("recipe", "words", "seeds", "message"),
    [
        ("fast", ["epochs"], 1, "not KEY=A,B"),
        ("fast", ["epochs=1", "epochs=2"], 1, "repeats a key"),
        ("fast", ["epoch=1,2"], 1, "epoch: unknown key"),
        ("fast", ["epochs=1,-2"], 1, "greater than 0"),
        ("fast", ["sides.9=64"], 1, "no key sides.9"),
        ("fast", [f"{key}={','.join(map(str, range(50)))}" for key in "abcdef"], 1, "past the limit of 1,000"),
        ("fast", ["epochs=1"], 0, "0 seeds"),
        ("slow", ["epochs=1"], 1, "no cuties recipe 'slow'"),
    ],
)
def test_bad_input(tmp_path, monkeypatch, recipe, words, seeds, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match=message):
        api.sweep("cuties", recipe, grid.parse(words), seeds=seeds)


def test_a_sweep_outlives_a_failed_trial_and_repeats_nothing(scratch):
    scratch.write("workflow_scripts/picky.py", PICKY)
    scratch.configure(robots_recipes={"mine": {"model": "picky", "depth": 3}})
    sweep = ("sweep", "robots", "mine", "depth=1,6,-1", "per_robot=false", "--folds", 2)
    before, shown = scratch.records(), (scratch / LEADERBOARD).read_bytes()
    assert "unexpected keyword argument 'deep'" in scratch.gridmedal("sweep", "robots", "mine", "deep=1,2", status=1)
    assert scratch.gridmedal(*sweep, "-n") == "6 trainings to start.\n" and scratch.records() == before
    best, worse, failed = scratch.json(*sweep, "-c", 1, status=1)
    assert [row["settings"]["depth"] for row in (best, worse, failed)] == [6, 1, -1]
    assert best["mean"] > worse["mean"] and best["spread"] > 0 and failed["mean"] is None
    assert "max_depth" in scratch.errors.partition("error: ")[2]
    before = scratch.records()
    text = scratch.gridmedal(*sweep[:3], "depth=1,6", *sweep[4:])
    assert "0 trainings to start" in scratch.errors and scratch.records() == before
    assert text.splitlines()[1].split() == ["depth", "mean", "spread", "seeds"]
    folder = scratch / text.split()[-1]
    assert pd.read_parquet(folder / "table.parquet")["depth"].tolist() == [6, 1] and (folder / "plot.png").exists()
    winner = {"extends": "mine", "depth": 6, "per_robot": False}
    assert yaml.safe_load((folder / "winner.yaml").read_text()) == {
        "robots_recipe": "mine_tuned",
        "robots_recipes": {"mine_tuned": winner},
    }
    assert (scratch / LEADERBOARD).read_bytes() == shown


def test_a_sweep_of_prediction_settings_reuses_the_training(scratch, monkeypatch):
    monkeypatch.chdir(scratch.root)
    table = api.sweep("cuties", "fast", {"speck": [0, 0.5]}, seeds=2)
    assert table.attrs["trainings"] == 1 and table["seeds"].tolist() == [2, 2] and table["like_best"].all()
    assert len({made["computed"] for name, made in scratch.records().items() if "cuties_train" in name}) == 3
