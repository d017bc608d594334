"""Change one thing in a built project, run it, and compare the set of jobs that ran."""

import json
import os
import shutil

import pytest

from gridmedal.cache import raw
from samples import write_oxford
from scratch import HOLDOUT, LEADERBOARD, TEST_DICE, rewrite_with_older_time

TARGETS = (HOLDOUT, TEST_DICE, LEADERBOARD)
OWN = (*TARGETS, "--config", "cuties_data=own/pets", "robots_data=own/robots")

SUBMISSION = {"cuties_submission/fast", "cuties_score_test/fast"}
TEST_IMAGES = {"cuties_features/test", "cuties_predict/fast_test", *SUBMISSION}
TRAINING = {
    "cuties_train/fast",
    "cuties_predict/fast_holdout",
    "cuties_predict/fast_test",
    "cuties_score_holdout/fast",
} | SUBMISSION
TRAIN_IMAGES = {"cuties_features/train", "cuties_split/train", *TRAINING}
ROBOT_TRAINING = {"robots_train/trees_all", "robots_predict/trees_b", "robots_score/trees_b"}
ROBOT_TABLES = {
    "robots_subgoals/train",
    "robots_subgoals/b",
    "robots_features/train_published",
    "robots_features/b_published",
}


def test_glyph_features(scratch):
    before = (scratch / "results/cuties/model.safetensors").read_bytes()
    scratch.edit("cuties/features.py", "(0, 3, 7, 10)", "(0, 4, 6, 10)")
    assert scratch.ran(*TARGETS) == TRAIN_IMAGES | TEST_IMAGES
    assert (scratch / "results/cuties/model.safetensors").read_bytes() != before


@pytest.mark.parametrize("module", ["robots/bfs.py", "robots/subgoals.py"])
def test_bfs_or_subgoal_logic(scratch, module):
    scratch.change(module)
    assert scratch.ran(*TARGETS) == ROBOT_TABLES | ROBOT_TRAINING


def test_a_helper_however_indirectly_imported(scratch):
    package = scratch / "workflow_scripts/gridmedal"
    (package / "outer.py").write_text("def late():\n    from . import inner\n")
    (package / "inner.py").write_text("")
    scratch.edit("cuties/rle.py", "import re\n", "import re\nfrom ..outer import late\n")
    assert scratch.ran(*TARGETS) == SUBMISSION
    scratch.change("inner.py")
    assert scratch.ran(*TARGETS) == SUBMISSION


def test_a_learning_rate_and_back(scratch):
    config, shown = (scratch / "config.yaml").read_text(), (scratch / HOLDOUT).read_text()
    scratch.configure(cuties_recipes={"fast": {"learning_rate": 0.1}, "rgb": {"epochs": 2}})
    assert scratch.ran(*TARGETS) == TRAINING
    (scratch / "config.yaml").write_text(config)
    assert scratch.ran(*TARGETS) == set()
    assert (scratch / HOLDOUT).read_text() == shown


def test_two_settings_swapping_values(scratch):
    scratch.configure(robots_recipes={"trees": {"iterations": 3, "seed": 2}})
    assert scratch.ran(*TARGETS) == ROBOT_TRAINING
    scratch.configure(robots_recipes={"trees": {"iterations": 2, "seed": 3}})
    assert scratch.ran(*TARGETS) == ROBOT_TRAINING


@pytest.mark.parametrize("change", [{"cuties_threshold": 0.4}, {"cuties_recipes": {"fast": {"speck": 0.5}}}])
def test_the_decision(scratch, change):
    scratch.configure(**change)
    assert scratch.ran(*TARGETS) == {"cuties_score_holdout/fast", *SUBMISSION}


def test_the_prediction_sides(scratch):
    scratch.configure(cuties_recipes={"fast": {"prediction_sides": [64]}})
    assert scratch.ran(*TARGETS) == TRAINING - {"cuties_train/fast"}


def test_the_metrics_code(scratch):
    scratch.change("cuties/dice.py")
    scratch.change("robots/metric.py")
    assert scratch.ran(*TARGETS) == {"cuties_score_holdout/fast", "cuties_score_test/fast", "robots_score/trees_b"}


def test_raw_bytes_under_an_older_time_stamp(scratch):
    assert scratch.ran(*OWN) == set()
    rewrite_with_older_time(scratch / "own/robots/public/train_answers.json", json.dumps([1, 2] * 900).encode())
    rewrite_with_older_time(
        scratch / "own/pets/masks/train_0000.png", (scratch / "own/pets/masks/train_0001.png").read_bytes()
    )
    assert scratch.ran(*OWN) == {"cuties_check/archive", *TRAIN_IMAGES, "robots_labels/train", *ROBOT_TRAINING}


def test_a_file_added_or_removed(scratch):
    shutil.copy(scratch / "own/pets/images/train_0000.png", scratch / "own/pets/images/added.png")
    (scratch / "own/robots/gridmedal.json").unlink()
    assert scratch.ran(*OWN) == {"robots_score/trees_b"}
    assert json.loads((scratch / LEADERBOARD).read_bytes())["data"] == "user-supplied"
    for table, file in (("test.csv", "images/added.png"), ("test_labels.csv", "masks/train_0000.png")):
        with (scratch / "own/pets" / table).open("a") as listing:
            listing.write(f"007,{file}\n")
    assert scratch.ran(*OWN) == {"cuties_check/archive", *TEST_IMAGES}
    (scratch / "own/pets/images/added.png").unlink()
    assert "'images/added.png' is missing" in scratch.snakemake(*OWN, fails=True)


def test_test_images_only(scratch):
    write_oxford(scratch / "data", test_seed=200)
    assert scratch.ran(*TARGETS) == {"cuties_replica/pets", "cuties_check/archive", *TEST_IMAGES}


def test_test_labels_change_the_score_and_no_prediction(scratch):
    predictions = "results/robots/predictions_b.json"
    scratch.snakemake(predictions, *OWN)
    before = (scratch / predictions).read_bytes()
    (scratch / "own/robots/private/test_leaderboard_b_answers.json").write_bytes(before)
    shutil.copy(scratch / "own/pets/masks/train_0000.png", scratch / "own/pets/masks/test_0000.png")
    assert scratch.ran(predictions, *OWN) == {"robots_labels/b", "robots_score/trees_b", "cuties_score_test/fast"}
    assert json.loads((scratch / LEADERBOARD).read_bytes())["score"] == 100
    assert scratch.ran("--forcerun=robots_train", predictions, *OWN) == ROBOT_TRAINING
    assert (scratch / predictions).read_bytes() == before


def test_comments_docstrings_touch_cores_and_moving(scratch):
    scratch.edit("cuties/features.py", "Values are truncated.", "Another docstring.")
    scratch.edit("robots/bfs.py", "UNREACHABLE = 30", "# A comment.\nUNREACHABLE = (\n    30\n)")
    scratch.root = scratch.root.rename(scratch.root.with_name("moved elsewhere"))
    for path in sorted(scratch.root.rglob("*")):
        os.utime(path)
    assert "Nothing to be done" in scratch.snakemake(*TARGETS, "--cores=3")


def test_back_to_an_earlier_data_set_or_recipe(scratch):
    assert scratch.ran(*OWN) == set()
    assert "user-supplied" in (scratch / HOLDOUT).read_text()
    assert "robots_train/always_up_all" in scratch.ran(LEADERBOARD, "--config", "robots_recipe=always_up")
    assert scratch.ran(*TARGETS) == set()
    assert "replica" in (scratch / HOLDOUT).read_text()
    assert json.loads((scratch / LEADERBOARD).read_bytes())["recipe"] == "trees"


def test_code_and_data_without_dot_snakemake(scratch):
    shutil.rmtree(scratch / ".snakemake")
    assert scratch.ran(*OWN) == set()
    shutil.rmtree(scratch / ".snakemake")
    scratch.change("cuties/rle.py")
    rewrite_with_older_time(scratch / "own/robots/public/train_answers.json", json.dumps([1, 2] * 900).encode())
    assert scratch.ran(*OWN) == {*SUBMISSION, "robots_labels/train", *ROBOT_TRAINING}


def test_a_dry_run_says_why_and_changes_nothing(scratch):
    scratch.change("robots/bfs.py")
    scratch.configure(cuties_recipes={"fast": {"learning_rate": 0.1}})
    before = scratch.files()
    output = scratch.snakemake("--dry-run", *TARGETS)
    assert "code changed (gridmedal.robots.bfs)" in output
    assert "settings changed (training.learning_rate)" in output
    assert scratch.files() == before


def test_results_of_an_earlier_version_are_withdrawn(scratch):
    scratch.configure(cuties_threshold=0.4)
    scratch.snakemake(HOLDOUT)
    assert not (scratch / TEST_DICE).exists()
    assert (scratch / LEADERBOARD).exists() and (scratch / "results/cuties/model.safetensors").exists()


def test_training_on_all_images_leaves_the_holdout_model_alone(scratch):
    shown = (scratch / HOLDOUT).read_text()
    scratch.configure(cuties_train_on_all=True)
    assert scratch.ran(*TARGETS) == {"cuties_train/fast_all", "cuties_predict/fast_test", *SUBMISSION}
    assert (scratch / HOLDOUT).read_text() == shown


def test_an_edited_result_or_a_damaged_artifact_is_made_again(scratch):
    shown = (scratch / HOLDOUT).read_text()
    (scratch / HOLDOUT).write_text("0.99\n")
    for path in scratch.root.glob("results/cache/robots_score/*/leaderboard_b.json"):
        path.write_text("{")
    assert scratch.ran(*TARGETS) == {"robots_score/trees_b"}
    assert (scratch / HOLDOUT).read_text() == shown


def test_a_model_rebuilt_with_other_bytes_outdates_what_came_from_it(scratch):
    for path in scratch.root.glob("results/cache/robots_train/*/record.json"):
        rewrite_with_older_time(path, json.dumps(json.loads(path.read_bytes()) | {"content": "other"}).encode())
    assert scratch.ran(*TARGETS) == ROBOT_TRAINING - {"robots_train/trees_all"}


def test_clean_keeps_models_unless_named(scratch):
    before = scratch.records()
    listed = scratch.gridmedal("clean", "--dry-run")
    assert "would remove" in listed and scratch.records() == before
    scratch.gridmedal("clean")
    removed = before.keys() - scratch.records().keys()
    assert removed and all(name in listed and "_train/" not in name for name in removed)
    assert "Nothing to be done" in scratch.snakemake(*TARGETS)
    assert not {"cuties_train/fast", "robots_train/trees_all"} & scratch.ran(*OWN)
    model = next(name for name, record in before.items() if "robots_train" in name and record["data"] == "practice")
    scratch.gridmedal("clean", "--model", model.partition("/")[2])
    assert [name for name in before if "_train/" in name and name not in scratch.records()] == [model]


def test_a_settled_file_is_hashed_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(raw, "SETTLED_NS", -(10**9))
    path, reads = tmp_path / "big.zip", []

    def content():
        return raw.remembered([path], "text", lambda: reads.append(1) or path.read_text())

    path.write_text("one")
    assert (content(), content(), len(reads)) == ("one", "one", 1)
    rewrite_with_older_time(path, b"two")
    assert content() == "two"


def test_each_result_has_its_records(built):
    records = json.loads((built / "results/cuties/records/holdout.json").read_bytes())["records"]
    training = next(record for name, record in records.items() if name.startswith("cuties_train/"))
    assert training["settings"]["training"]["epochs"] == 2
    assert training["inputs"]["features"]["content"] == records[training["inputs"]["features"]["identity"]]["content"]
    assert "gridmedal.cuties.nets" in training["code"] and "torch" in training["libraries"]
