"""The worked examples of the manual, exactly as they are written there."""

import json

import numpy as np
import pandas as pd
import yaml

from gridmedal import api
from samples import blocks, own_files
from scratch import HOLDOUT, LEADERBOARD


def test_a_new_feature_group_and_recipe(scratch):
    scratch.write("workflow_scripts/gridmedal/robots/features/crowding.py", blocks("extending.md", "python")[0])
    scratch.configure(**yaml.safe_load(blocks("extending.md", "yaml")[0]))
    assert scratch.ran(LEADERBOARD, "--config", "robots_recipe=crowded_trees") == {
        "robots_features/train_crowding",
        "robots_features/b_crowding",
        "robots_train/crowded_trees_all",
        "robots_model/crowded_trees",
        "robots_predict/crowded_trees_b",
        "robots_score/crowded_trees_b",
    }
    assert json.loads((scratch / LEADERBOARD).read_bytes())["recipe"] == "crowded_trees"


def test_a_new_stage(scratch):
    scratch.write("workflow_scripts/tally.py", own_files("extending.md")["tally.py"])
    with (scratch / "rules/robots.smk").open("a") as rules:
        rules.write("\n\n" + blocks("extending.md", "snakemake")[0])
    assert scratch.ran("results/robots/tally.csv") == {"robots_tally/train"}
    assert pd.read_csv(scratch / "results/robots/tally.csv", index_col=0).sum(axis=1).tolist() == [50] * 6


def test_a_model_whose_settings_are_in_recipe_py(scratch):
    model = (scratch / "workflow_scripts/gridmedal/robots/models/always_up.py").read_text()
    model = model.replace("recipe: Rule", "recipe").replace("Model()", "Model({'go': recipe.go})")
    scratch.write("workflow_scripts/gridmedal/robots/models/steady.py", model.replace("Action.UP", "model.facts['go']"))
    with (scratch / "workflow_scripts/gridmedal/robots/recipe.py").open("a") as file:
        file.write("class Steady(Settings):\n    model: Literal['steady']\n    go: int\n")
    scratch.configure(robots_recipes={"steady": {"model": "steady", "go": 3}})
    scratch.snakemake("results/robots/practice_predictions_b.json", "--config", "robots_recipe=steady")
    assert set(json.loads((scratch / "results/robots/practice_predictions_b.json").read_bytes())) == {3}


def test_the_walk_from_the_features_to_the_hand_in(scratch, monkeypatch, capsys):
    monkeypatch.chdir(scratch.root)
    seen = {}
    exec(blocks("own-model.md", "python")[0], seen)
    pets, rows, folder = seen["pets"], seen["rows"], scratch / "results/cuties/features/train"
    assert "(6, 128, 128, 13)" in capsys.readouterr().out and pets.targets.shape == (6, 128, 128)
    assert pets.index["holdout"].sum() == 1 and len(rows) == 300 and 25 < rows["holdout"].sum() < 40
    assert rows.filter(like="published.").shape[1] == 37 and "label" not in api.table("b")
    assert any(map((folder / "features-0000.npy").samefile, scratch.root.glob("results/cache/cuties_features/*/f*")))
    pets.shards[0][:] = 0
    assert np.load(folder / "features-0000.npy").any()
    assert "Nothing to be done" in scratch.snakemake("results/cuties/features/train")

    for name, text in own_files().items():
        scratch.write(f"workflow_scripts/{name}", text)
    scratch.configure(**yaml.safe_load(blocks("own-model.md", "yaml")[0]))
    for command in blocks("own-model.md", "sh"):
        scratch.snakemake(*command.split()[1:])
    scratch.snakemake(LEADERBOARD, "--config", "robots_recipe=mine")
    rehearsal, score = (json.loads((scratch / p).read_bytes()) for p in ("results/robots/rehearsal.json", LEADERBOARD))
    assert rehearsal["score"] == score["score"] > 40 and rehearsal["rows_trained_on"] == 300
    snapshots = "own/robots/private/test_leaderboard_b/observations.json"
    assert len(scratch.json("act", snapshots, "--model", "results/robots/practice_model.safetensors")["actions"]) == 300
    assert scratch.json("segment", "own/pets/images/test_0000.png")[0]["converted"] is False

    scratch.write("workflow_scripts/my_net.py", own_files()["my_net.py"].replace("width, 1, 5", "width, 2, 5"))
    assert "Nothing to be done" in scratch.snakemake(LEADERBOARD, "--config", "robots_recipe=mine")
    output = scratch.snakemake(HOLDOUT, "--config", "cuties_recipe=mine", fails=True)
    assert "my_net.py returns (2, 2, 128, 128) for an input of (2, 13, 128, 128)" in output


def test_a_net_for_each_robot_reaches_a_score_a_verdict_and_a_rehearsal(scratch):
    assert len(own_files()["my_mlp.py"].splitlines()) <= 10
    scratch.write("workflow_scripts/my_mlp.py", own_files()["my_mlp.py"])
    scratch.configure(**yaml.safe_load(blocks("own-model.md", "yaml")[0]))
    scratch.configure(robots_data="own/robots", robots_recipe="always_up")
    scratch.snakemake("results/robots/holdout.json")
    scratch.configure(robots_recipe="mlp")
    assert scratch.json("compare", "robots", "--seeds", 2)["verdict"] == "better"
    scratch.snakemake("results/robots/rehearsal.json", LEADERBOARD)
    rehearsal, score = (json.loads((scratch / p).read_bytes()) for p in ("results/robots/rehearsal.json", LEADERBOARD))
    assert rehearsal["score"] == score["score"] > 50
