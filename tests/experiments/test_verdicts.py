"""Ways in which ordinary use could get a wrong verdict."""

import json

import pytest

from gridmedal import api
from gridmedal.engine.project import init
from gridmedal.errors import UserError
from samples import apply_diff, blocks
from scratch import Scratch

ROBOTS = "results/robots/holdout.json"
RULE, RETURN = "robots/models/shortest_path.py", "return chances / chances.sum(axis=1, keepdims=True)"
NOISY = """
    import numpy as np

    from gridmedal.common.settings import Settings
    from gridmedal.robots.model import Model
    from gridmedal.robots.models import shortest_path

    AT_IMPORT = np.random.default_rng()

    class Noisy(Settings):
        model: str
        unused: int = 0

    def fit(table, labels, recipe: Noisy, resume):
        draws = np.random.randint(1000), np.random.default_rng().integers(1000), AT_IMPORT.integers(1000)
        return Model({"luck": int(sum(draws))})

    def predict(model, table):
        return np.roll(shortest_path.predict(model, table), model.facts["luck"] % 2, axis=1)
"""


@pytest.fixture
def project(scratch, monkeypatch):
    """With a model that learns nothing, so that each run is quick."""
    scratch.configure(robots_data="own/robots", robots_recipe="shortest_path")
    monkeypatch.chdir(scratch.root)
    return scratch


def test_after_an_undone_idea_the_next_is_set_against_the_start(project):
    project.snakemake(ROBOTS)
    project.edit(RULE, RETURN, terrible := "return np.roll(chances, 1, axis=1)")
    assert project.json("compare", "robots")["verdict"] == "worse"
    project.edit(RULE, terrible, RETURN)  # Undone without a run.
    project.edit(RULE, "= shortest_actions(table)", '= shortest_actions(table) & (table["robot"][:, None] > 2)')
    text = project.gridmedal("compare", "robots")
    start, dropped, current = project.json("runs", "robots")
    assert ": worse" in text and "differ" in text and dropped["id"] not in text
    assert (current["baseline"], dropped["outcome"]) == (start["id"], "dropped")
    assert current["score"] == json.loads((project / ROBOTS).read_bytes())["score"]

    project.gridmedal("runs", "robots", "--baseline", dropped["id"])
    found = project.json("compare", "robots")
    assert (found["first"], found["verdict"], found["best"]["id"]) == (dropped["id"], "better", start["id"])
    project.gridmedal("runs", "robots", "--clear-baseline")
    found = project.json("compare", "robots", "--folds", 2, "--html")
    assert (found["first"], found["verdict"], found["folds"]) == (start["id"], "worse", 2)
    assert sum(part["rows"] for part in found["where"] if part["part"].startswith("robot")) == 1800
    assert "<svg" in (project / "comparison.html").read_text()


def test_no_verdict_across_metrics_or_for_the_same_predictions(project):
    project.snakemake(ROBOTS)
    project.change(RULE)
    project.change("common/intervals.py")  # The scoring stage uses it, but it is no part of the metric.
    found = project.json("compare", "robots")
    assert (found["verdict"], found["reason"]) == ("unclear", "same predictions") and "--diff" in found["advice"]
    project.edit("robots/scoring/metric.py", "np.mean(list(accuracies", "np.min(list(accuracies")
    found = project.json("compare", "robots")
    assert found["verdict"] == "unclear" and "gridmedal.robots.scoring.metric" in found["explanation"]
    assert found["scores"][1] == project.json("runs", "robots")[-1]["score"] < found["scores"][0]


def test_a_model_without_a_seed_key_counts_as_random(project):
    project.write("workflow_scripts/noisy.py", NOISY)
    project.configure(robots_recipe="noisy", robots_recipes={"noisy": {"model": "noisy"}})
    project.snakemake(ROBOTS)
    project.configure(robots_recipes={"noisy": {"unused": 1}})
    found = project.json("compare", "robots", "--seeds", 2)
    assert found["seeds"] == [[0, 1], [0, 1]] and found["verdict"] == "unclear"
    models = project.root.glob("results/cache/robots_train/noisy*/model.safetensors")
    assert len({path.read_bytes().partition(b"luck")[2][:8] for path in models}) == 2, "one luck for each seed"


def test_a_sweeps_winner_is_confirmed_on_other_seeds(project):
    project.configure(robots_recipe="trees", robots_recipes={"trees": {"iterations": 1}})
    project.snakemake(ROBOTS)
    swept = project.gridmedal("sweep", "robots", "trees", "iterations=2,20")
    winner = project / swept.split()[-1] / "winner.yaml"
    found = project.json("compare", "robots", "--configfile", winner)
    assert (found["verdict"], found["reason"]) == ("unclear", "needs more seeds") and "sweep" in found["explanation"]
    assert found["changed"]["settings"] == {"iterations": [1, 20]}
    assert project.json("compare", "robots", "--seeds", 2)["seeds"] == [[0, 1], [1, 2]]


def test_the_sides_devices_and_libraries_are_set_side_by_side(project):
    project.snakemake(ROBOTS)
    project.edit(RULE, RETURN, "return 1 - chances")
    project.snakemake(ROBOTS)
    first = api.runs("robots")["id"][0]
    file = project / f"results/runs/robots/{first}/run.json"
    facts = json.loads(file.read_bytes())
    assert facts["machine"]["device"] == "cpu" and "numpy" in facts["machine"]
    file.write_text(json.dumps(facts | {"machine": facts["machine"] | {"device": "cuda"}}))
    found = api.compare("robots")
    assert found.machine == {"device": ["cuda", "cpu"]} and "cuda" in found.as_text()
    with pytest.raises(UserError, match="is for the holdout"):
        api.compare("robots", seeds="auto", folds=3)


def test_the_example_of_the_readme_ends_in_a_clear_verdict(tmp_path):
    init(tmp_path)
    folder, commands = Scratch(tmp_path), "".join(blocks("../README.md", "sh")).splitlines()
    first, compare = (next(c for c in commands if c.startswith(word)) for word in ("snakemake", "gridmedal compare"))
    folder.snakemake(*first.partition("#")[0].split()[1:])
    apply_diff(tmp_path, blocks("../README.md", "diff")[0])
    assert folder.gridmedal(*compare.partition("#")[0].split()[1:]).rstrip().endswith(": better")
