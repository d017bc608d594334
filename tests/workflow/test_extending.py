"""The worked examples of docs/extending.md, exactly as they are written there."""

import json
import re
from pathlib import Path

import yaml

from scratch import LEADERBOARD

PAGE = (Path(__file__).parents[2] / "docs/extending.md").read_text()


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def test_a_new_feature_group_and_recipe(scratch):
    (scratch / "workflow_scripts/gridmedal/robots/features/crowding.py").write_text(block("python"))
    scratch.configure(**yaml.safe_load(block("yaml")))
    assert scratch.ran(LEADERBOARD, "--config", "robots_recipe=crowded_trees") == {
        "robots_features/train_crowding",
        "robots_features/b_crowding",
        "robots_train/crowded_trees_all",
        "robots_predict/crowded_trees_b",
        "robots_score/crowded_trees_b",
    }
    assert json.loads((scratch / LEADERBOARD).read_bytes())["recipe"] == "crowded_trees"
