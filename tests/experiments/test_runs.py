"""Edit, run, compare; then undo, clean and restore."""

import json
import shutil

import pytest

from gridmedal import api
from gridmedal.errors import UserError
from scratch import HOLDOUT, Scratch

ROBOTS = "results/robots/holdout.json"
BLIND = ("token = grid.own_token(table)", "token = grid.own_token(table) & False")


def test_an_uncommitted_edit_is_compared_over_seeds_and_comes_back(scratch, tmp_path, monkeypatch):
    scratch.configure(robots_data="own/robots", robots_recipes={"trees": {"iterations": 10}})
    scratch.snakemake(ROBOTS)
    assert "only one robots run" in scratch.gridmedal("compare", "robots", status=1)
    scratch.edit("robots/subgoals.py", *BLIND)
    scratch.snakemake(ROBOTS)
    first, second = scratch.json("runs", "robots")
    assert second["changed"] == "robots.subgoals edited"
    assert second["score"] == json.loads((scratch / ROBOTS).read_bytes())["score"]
    text = scratch.gridmedal("compare", "robots", "--diff")
    assert ": unclear" in text and f"compare robots {first['id']} {second['id']} --seeds auto" in text
    assert f"+    {BLIND[1]}" in text and "sub-goal reach" in text and "robot 5" in text

    shown = (scratch / ROBOTS).read_bytes()
    found = scratch.json("compare", "robots", "--seeds", 3)
    assert scratch.errors.count("2 trainings to start") == 2 and (scratch / ROBOTS).read_bytes() == shown
    assert (found["verdict"], found["seeds"]) == ("worse", [[0, 1, 2], [0, 1, 2]])
    assert found["changed"] == {"settings": {}, "modules": ["gridmedal.robots.subgoals"], "files": []}
    assert found["interval"][0] < found["difference"] < found["interval"][1] < 0
    assert scratch.json("compare", "robots") == found

    scratch.edit("robots/subgoals.py", *reversed(BLIND))
    scratch.snakemake(ROBOTS)
    scratch.gridmedal("clean")
    scratch.root = scratch.root.rename(tmp_path / "moved")
    monkeypatch.chdir(scratch.root)
    api.name_run(second["id"][:5], "blind")
    table = api.runs("robots", by_score=True)
    assert len(table) == 6 and table["score"].is_monotonic_decreasing and "blind" in table["name"].tolist()
    assert api.compare("robots", "blind", first["id"]).verdict == "better"
    with pytest.raises(UserError, match="not empty"):
        api.restore("blind", ".")
    with pytest.raises(UserError, match="'nope' is no run"):
        api.compare("robots", "nope")
    scratch.gridmedal("restore", "blind", tmp_path / "back")
    Scratch(tmp_path / "back").gridmedal("run", ROBOTS)
    assert (tmp_path / "back" / ROBOTS).read_bytes() == shown


def test_cuties_runs_with_pictures_and_on_other_data(scratch, monkeypatch):
    monkeypatch.chdir(scratch.root)
    own, replica = scratch.json("runs", "cuties")
    with pytest.raises(UserError, match=r"ran on other data \(user-supplied, own/pets; replica, data\)"):
        api.compare("cuties", own["id"], replica["id"])
    scratch.snakemake(HOLDOUT, "--config", "cuties_threshold=0.01")
    shutil.rmtree(scratch / "results/cache/cuties_predict")
    found = api.compare("cuties", html="page.html")
    assert found.first.id == replica["id"] and found.changed["settings"] == {"threshold": [0.5, 0.01]}
    assert found.difference == pytest.approx(found.where["gain"].iloc[0])
    assert (scratch / "page.html").read_text().count("data:image/png") == 1
    with pytest.raises(UserError, match="already exists"):
        api.compare("cuties", html="config.yaml")
    scratch.change("cuties/decision.py")
    same = api.compare("cuties", html="same.html")
    assert same.reason == "same predictions" and same.as_json()["where"] == [] and "nan" not in same.as_text()


@pytest.mark.parametrize(
    ("task", "target", "edit"),
    [
        ("cuties", HOLDOUT, ("cuties/features.py", "(0, 3, 7, 10)", "(0, 4, 6, 10)")),
        ("robots", ROBOTS, ("robots/subgoals.py", *BLIND)),
    ],
)
def test_edit_run_and_compare_over_seeds_on_the_shipped_recipes(scratch, task, target, edit):
    scratch.configure(robots_recipe="ensemble")
    scratch.snakemake(target)
    scratch.edit(*edit)
    found = scratch.json("compare", task, "--seeds", 2)
    assert found["seeds"] == [[0, 1], [0, 1]]
    assert found["changed"]["settings"] == {} and len(found["changed"]["modules"]) == 1


def test_two_workflows_at_once_leave_one_whole_run(scratch):
    for process in [scratch.start(ROBOTS) for _ in range(2)]:
        assert "Traceback" not in process.communicate()[0]
    (run,) = scratch.json("runs", "robots")
    assert [path.name for path in scratch.root.glob("results/runs/robots/*/")] == [run["id"]]
