import json

import numpy as np
import pytest
import torch
from sklearn.ensemble import HistGradientBoostingClassifier

from gridmedal import api
from gridmedal.cache.code import code_hashes
from gridmedal.common import epochs
from gridmedal.engine.config import load_config
from gridmedal.errors import UserError
from gridmedal.robots import forest, kinds
from gridmedal.robots.data import parquet
from gridmedal.robots.model import feature_names
from gridmedal.robots.models import cnn
from gridmedal.robots.rooms import held_out, room_numbers
from gridmedal.robots.scoring import metric
from gridmedal.robots.shortest import shortest_actions
from gridmedal.robots.simulator import simulate
from gridmedal.robots.simulator.episodes import draw
from gridmedal.robots.simulator.settings import Simulation
from gridmedal.robots.stages import score
from gridmedal.robots.table import take
from samples import VIEWS, room, table_of
from scratch import TINY
from trainings import robot_model as trained

RECIPES = {
    name: kinds.settings(values)
    for name, values in load_config(robots_recipes=TINY["robots_recipes"]).tasks["robots"].recipes.items()
}


def split_of(folder, groups, name="public/train"):
    table = table_of(json.loads((folder / name / "observations.json").read_bytes()), groups)
    return table, np.array(json.loads((folder / f"{name}_answers.json").read_bytes()), np.uint8)


def test_the_reference_net_has_the_published_size_and_the_centred_one_is_centred():
    table = table_of([room("R"), room("...... ...... ...... ....R")], ("published", "planes"))
    inputs = [cnn.Inputs(table, feature_names(table, "published."), c, torch.device("cpu")) for c in (False, True)]
    assert sum(weight.numel() for weight in cnn.Net(inputs[0]).parameters()) == 1_156_452
    robot_plane = inputs[1].take(torch.arange(2))[0][:, 5]
    assert robot_plane.nonzero().tolist() == [[0, 7, 7], [1, 7, 7]]


@pytest.mark.parametrize("actions", [[0, 1, 2, 3, 4, 5], [1, 3, 4], [2, 5]])
def test_stored_trees_predict_as_scikit_learn_does(actions):
    random = np.random.RandomState(0)
    inputs = np.column_stack([random.choice([0, 2, 3, 5], 600), random.randint(-5, 30, (600, 3))]).astype(np.int8)
    labels = np.take(actions, (inputs[:, 0] * 2 // 3 + (inputs[:, 2] > 9) + (random.rand(600) < 0.2)) % len(actions))
    expected = HistGradientBoostingClassifier(max_iter=8, categorical_features=[0]).fit(inputs, labels)
    chances = forest.probabilities(forest.grow(inputs, labels, True, max_iter=8), inputs)
    assert np.allclose(chances[:, expected.classes_], expected.predict_proba(inputs))


def test_stored_trees_send_missing_values_where_scikit_learn_does():
    random = np.random.RandomState(0)
    inputs = np.where(random.rand(300, 2) < 0.3, np.nan, random.rand(300, 2))
    labels = np.isnan(inputs[:, 0]) | (inputs[:, 0] > 0.8)
    assert (
        forest.probabilities(forest.grow(inputs, labels.astype(int), False, max_iter=20), inputs).argmax(1) == labels
    ).all()


def test_trees_that_are_exported_wrongly_are_refused(monkeypatch):
    exported = forest._exported
    monkeypatch.setattr(forest, "_exported", lambda *given: (found := exported(*given)) | {"value": -found["value"]})
    with pytest.raises(UserError, match="stores its trees otherwise"):
        forest.grow(np.arange(100)[:, None], np.arange(100) // 50, False, max_iter=3)


@pytest.mark.parametrize(
    ("name", "changes", "least"),
    [
        ("shortest_path", {}, 55),
        ("trees", {"iterations": 20}, 65),
        ("trees_per_robot", {"iterations": 10}, 55),
        ("reference", {"batch_size": 64}, 50),
        ("ensemble", {"epochs": 5, "search_epochs": 3}, 65),
    ],
)
def test_recipes_learn_rule_followers(followers, tmp_path, name, changes, least):
    recipe = RECIPES[name].model_copy(update=changes)
    model = trained(tmp_path, *split_of(followers, recipe.features), recipe)
    table, labels = split_of(followers, recipe.features, "private/test_leaderboard_a")
    chances = api.act(followers / "private/test_leaderboard_a/observations.json", model).chances
    assert np.allclose(chances.sum(axis=1), 1, atol=1e-4)
    assert metric.score(chances.argmax(axis=1) == labels, table["robot"]) > least


def test_the_ensemble_finds_the_view_that_each_robot_uses(followers, tmp_path):
    table, _ = split_of(followers, VIEWS)
    labels = np.where(table["robot"] < 3, table["x_colour"] % 4, table["direction"]).astype(np.uint8)
    recipe = RECIPES["ensemble"].model_copy(update={"search_epochs": 5, "members": RECIPES["ensemble"].members[:1]})
    importances = kinds.kind("ensemble").fit(table, labels, recipe, tmp_path).facts["importances"]
    assert [next(iter(views)) for views in importances] == ["words.x"] * 3 + ["route.direction"] * 3


@pytest.mark.parametrize("name", ["reference", "ensemble"])
def test_an_interrupted_training_ends_with_the_same_bytes(followers, tmp_path, monkeypatch, name):
    recipe = RECIPES[name].model_copy(update={"search_epochs": 2} if name == "ensemble" else {})
    table, labels = split_of(followers, recipe.features)
    rows = np.flatnonzero(table["robot"] != 4)[:80]  # Few rows, and a robot with none.
    data = take(table, rows), labels[rows], recipe
    whole, saves = trained(tmp_path / "whole", *data).read_bytes(), iter([epochs.replacing])
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(epochs, "replacing", lambda path: next(saves)(path))
        trained(tmp_path / "broken", *data)
    assert trained(tmp_path / "broken", *data).read_bytes() == whole


def test_a_holdout_model_never_sees_the_holdout(followers, tmp_path):
    table, labels = split_of(followers, ("published",))
    rooms = room_numbers(table)
    held = held_out(table["robot"], rooms, 0.1, 0)
    assert not set(rooms[held]) & set(rooms[~held])
    assert all(30 <= count <= 31 for count in np.bincount(table["robot"][held]))
    parquet.save(tmp_path, {"grouped": held})
    models = [
        trained(tmp_path / str(n), table, truth, RECIPES["trees"], holdout="grouped", split=tmp_path).read_bytes()
        for n, truth in enumerate((labels, np.where(held, 0, labels)))
    ]
    assert models[0] == models[1]


def test_rooms_are_episodes_and_the_simulators_expert_is_shortest():
    rooms, actions = draw(2, 400, 48, np.random.RandomState(0))
    table = table_of(list(simulate.snapshots(rooms)))
    assert len(set(room_numbers(table))) == len(set(zip(rooms.x, rooms.y, rooms.phrasing, strict=True)))
    shortest = shortest_actions(table)
    assert shortest[np.arange(400), actions][shortest.any(axis=1)].all()
    assert (table["subgoal"] == rooms.goal()[0]).all()


def test_the_simulator_is_seeded_and_uses_every_phrasing(followers, tmp_path):
    for name in "ab":
        simulate.run(tmp_path / name, Simulation(train_rows=61, test_rows=6), "simulated")
    (first, first_labels), (second, second_labels) = (split_of(tmp_path / name, ()) for name in "ab")
    assert len(first_labels) == 61
    assert (first["things"] == second["things"]).all() and (first_labels == second_labels).all()
    assert len(set(split_of(followers, ())[0]["phrasing"])) == 12


def test_the_ensemble_shares_no_code_with_the_simulator():
    learning = ["stages.train", "stages.predict", "models.ensemble", *(f"features.{group}" for group in VIEWS)]
    used = code_hashes(f"gridmedal.robots.{name}" for name in learning)
    common = used.keys() & code_hashes(["gridmedal.robots.simulator.simulate"]).keys()
    assert common == {"gridmedal", "gridmedal.robots", "gridmedal.common", "gridmedal.common.settings"}


def test_the_metric_weighs_robots_equally():
    assert metric.score(np.array([True, True, True, False]), np.array([0, 0, 0, 5])) == 50


@pytest.mark.parametrize("data", ["official", "user-supplied"])
def test_published_scores_stand_only_beside_official_data(tmp_path, data):
    table = table_of([room("R"), room(".R")]) | {"label": np.array([0, 1]), "row": np.arange(2)}
    parquet.save(tmp_path, table | {"chances": np.eye(6)[[0, 0]]})
    (tmp_path / "out").mkdir()
    score.run(tmp_path / "out", tmp_path, [], tmp_path, "leaderboard_b", data, "trees")
    result = json.loads((tmp_path / "out/leaderboard_b.json").read_bytes())
    assert result["score"] == 50
    assert ("published" in result, result.get("normalised_points")) == (
        (True, 67.76) if data == "official" else (False, None)
    )
