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
    "cuties_model/fast",
    "cuties_predict/fast_holdout",
    "cuties_predict/fast_test",
    "cuties_score_holdout/fast",
} | SUBMISSION
TRAIN_IMAGES = {"cuties_features/train", "cuties_split/train", *TRAINING}
ROBOT_TRAINING = {"robots_train/trees_all", "robots_model/trees", "robots_predict/trees_b", "robots_score/trees_b"}
ROBOT_TABLES = {
    "robots_subgoals/train",
    "robots_subgoals/b",
    "robots_features/train_published",
    "robots_features/b_published",
}
UNCHANGED = {"robots_subgoals": ("train", "b"), "cuties_features": ("train", "test")}


def test_glyph_features(scratch):
    before = (scratch / "results/cuties/model.safetensors").read_bytes()
    scratch.edit("cuties/features.py", "(0, 3, 7, 10)", "(0, 4, 6, 10)")
    assert scratch.rebuilt(*TARGETS) == TRAIN_IMAGES | TEST_IMAGES
    assert (scratch / "results/cuties/model.safetensors").read_bytes() != before


def test_bfs_logic(scratch):
    scratch.edit("robots/bfs.py", "steps, found[rows]", "steps // 2, found[rows]")
    assert scratch.rebuilt(*TARGETS) == ROBOT_TABLES | ROBOT_TRAINING


def test_edits_that_change_no_output_train_nothing_and_take_no_space(scratch):
    scratch.change("robots/bfs.py")
    scratch.change("cuties/features.py")
    assert scratch.ran(*TARGETS) == {f"{rule}/{part}" for rule, parts in UNCHANGED.items() for part in parts}
    assert scratch.reused >= TRAINING | ROBOT_TRAINING and "cuties_train fast: same inputs, reused" in scratch.output
    name = max((r for r in scratch.records().values() if "cuties_train" in r["name"]), key=lambda r: r["finished"])
    new, old = (scratch / "results/cache" / name[key] / "model.safetensors" for key in ("name", "reused"))
    assert new.samefile(old)
    scratch.gridmedal("clean", "--model", old.parent.name)
    assert "Nothing to be done" in scratch.snakemake(*TARGETS) and new.exists()


def test_a_renamed_recipe_trains_nothing_unless_forced(scratch):
    scratch.configure(robots_recipe="mine", robots_recipes={"mine": {"extends": "trees"}})
    assert scratch.ran(LEADERBOARD) == {"robots_score/mine_b"}
    assert scratch.ran(LEADERBOARD, "-R", "robots_train") == {"robots_train/mine_all"}


def test_a_group_of_features_that_the_model_does_not_use(scratch):
    scratch.change("robots/features/window.py")
    scratch.change("robots/models/cnn.py")
    scratch.change("robots/recipe.py")
    scratch.change("common/progress.py")
    assert "Nothing to be done" in scratch.snakemake(*TARGETS)


def test_a_helper_however_indirectly_imported(scratch):
    package = scratch / "workflow_scripts/gridmedal"
    (package / "outer.py").write_text("def late():\n    from . import inner\n")
    (package / "inner.py").write_text("")
    scratch.edit("cuties/scoring/rle.py", "import re\n", "import re\nfrom ...outer import late\n")
    assert scratch.rebuilt(*TARGETS) == SUBMISSION
    scratch.change("inner.py")
    assert scratch.rebuilt(*TARGETS) == SUBMISSION


def test_a_learning_rate_and_back(scratch):
    config, shown = (scratch / "config.yaml").read_text(), (scratch / HOLDOUT).read_text()
    scratch.configure(cuties_recipes={"fast": {"learning_rate": 0.1}, "rgb": {"epochs": 2}})
    assert scratch.rebuilt(*TARGETS) == TRAINING
    (scratch / "config.yaml").write_text(config)
    assert scratch.rebuilt(*TARGETS) == set()
    assert (scratch / HOLDOUT).read_text() == shown


def test_two_settings_swapping_values(scratch):
    scratch.configure(robots_recipes={"trees": {"iterations": 3, "seed": 2}})
    assert scratch.rebuilt(*TARGETS) == ROBOT_TRAINING
    scratch.configure(robots_recipes={"trees": {"iterations": 2, "seed": 3}})
    assert scratch.rebuilt(*TARGETS) == ROBOT_TRAINING


@pytest.mark.parametrize("change", [{"cuties_threshold": 0.4}, {"cuties_recipes": {"fast": {"speck": 0.5}}}])
def test_the_decision(scratch, change):
    scratch.configure(**change)
    assert scratch.rebuilt(*TARGETS) >= {"cuties_score_holdout/fast", "cuties_model/fast", "cuties_submission/fast"}
    assert not [name for name in scratch.output.split() if name in ("cuties_train", "cuties_predict")]


def test_the_prediction_sides(scratch):
    scratch.configure(cuties_recipes={"fast": {"prediction_sides": [64]}})
    assert scratch.rebuilt(*TARGETS) == TRAINING - {"cuties_train/fast"}


def test_the_metrics_code(scratch):
    scratch.change("cuties/scoring/dice.py")
    scratch.change("robots/scoring/metric.py")
    assert scratch.rebuilt(*TARGETS) == {"cuties_score_holdout/fast", "cuties_score_test/fast", "robots_score/trees_b"}


def test_raw_bytes_under_an_older_time_stamp(scratch):
    assert scratch.rebuilt(*OWN) == set()
    rewrite_with_older_time(scratch / "own/robots/public/train_answers.json", json.dumps([1, 2] * 900).encode())
    rewrite_with_older_time(
        scratch / "own/pets/masks/train_0000.png", (scratch / "own/pets/masks/train_0001.png").read_bytes()
    )
    assert scratch.rebuilt(*OWN) == {"cuties_check/archive", *TRAIN_IMAGES, "robots_labels/train", *ROBOT_TRAINING}


def test_a_file_added_or_removed(scratch):
    shutil.copy(scratch / "own/pets/images/train_0000.png", scratch / "own/pets/images/added.png")
    (scratch / "own/robots/gridmedal.json").unlink()
    assert scratch.rebuilt(*OWN) == {"robots_score/trees_b", "robots_model/trees"}
    assert json.loads((scratch / LEADERBOARD).read_bytes())["data"] == "user-supplied"
    for table, file in (("test.csv", "images/added.png"), ("test_labels.csv", "masks/train_0000.png")):
        with (scratch / "own/pets" / table).open("a") as listing:
            listing.write(f"007,{file}\n")
    assert scratch.rebuilt(*OWN) == {"cuties_check/archive", *TEST_IMAGES}
    (scratch / "own/pets/images/added.png").unlink()
    assert "'images/added.png' is missing" in scratch.snakemake(*OWN, fails=True)


def test_test_images_only(scratch):
    write_oxford(scratch / "data", test_seed=200)
    assert scratch.rebuilt(*TARGETS) == {"cuties_replica/pets", "cuties_check/archive", *TEST_IMAGES}


def test_test_labels_change_the_score_and_no_prediction(scratch):
    predictions = "results/robots/predictions_b.json"
    scratch.snakemake(predictions, *OWN)
    before = (scratch / predictions).read_bytes()
    (scratch / "own/robots/private/test_leaderboard_b_answers.json").write_bytes(before)
    shutil.copy(scratch / "own/pets/masks/train_0000.png", scratch / "own/pets/masks/test_0000.png")
    assert scratch.ran(predictions, *OWN) == {"robots_labels/b", "robots_score/trees_b", "cuties_score_test/fast"}
    assert json.loads((scratch / LEADERBOARD).read_bytes())["score"] == 100
    assert scratch.ran("--forcerun=robots_train", predictions, *OWN) == {"robots_train/trees_all"}
    assert (scratch / predictions).read_bytes() == before


def test_comments_docstrings_touch_cores_and_moving(scratch):
    scratch.edit("cuties/features.py", "Values are truncated.", "Another docstring.")
    scratch.edit("robots/bfs.py", "UNREACHABLE = 30", "# A comment.\nUNREACHABLE = (\n    30\n)")
    scratch.root = scratch.root.rename(scratch.root.with_name("moved elsewhere"))
    for path in sorted(scratch.root.rglob("*")):
        os.utime(path)
    assert "Nothing to be done" in scratch.snakemake(*TARGETS, "--cores=3")


def test_back_to_an_earlier_data_set_or_recipe(scratch):
    assert scratch.rebuilt(*OWN) == set()
    assert "user-supplied" in (scratch / HOLDOUT).read_text()
    assert "robots_train/always_up_all" in scratch.rebuilt(LEADERBOARD, "--config", "robots_recipe=always_up")
    assert scratch.rebuilt(*TARGETS) == set()
    assert "replica" in (scratch / HOLDOUT).read_text()
    assert json.loads((scratch / LEADERBOARD).read_bytes())["recipe"] == "trees"


def test_code_and_data_without_dot_snakemake(scratch):
    shutil.rmtree(scratch / ".snakemake")
    assert scratch.rebuilt(*OWN) == set()
    shutil.rmtree(scratch / ".snakemake")
    scratch.change("cuties/scoring/rle.py")
    rewrite_with_older_time(scratch / "own/robots/public/train_answers.json", json.dumps([1, 2] * 900).encode())
    assert scratch.rebuilt(*OWN) == {*SUBMISSION, "robots_labels/train", *ROBOT_TRAINING}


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
    assert scratch.rebuilt(*TARGETS) == {
        "cuties_train/fast+all",
        "cuties_model/fast",
        "cuties_predict/fast_test",
        *SUBMISSION,
    }
    assert (scratch / HOLDOUT).read_text() == shown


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
    (tmp_path / ".snakemake").mkdir()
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
