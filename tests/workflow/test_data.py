"""Which data a run uses, and how it refuses what is wrong."""

import gzip
import json
import shutil

import pandas as pd
import pytest
from snakemake.utils import available_cpu_count

from gridmedal.engine.config import load_config
from gridmedal.errors import UserError
from samples import write_folder, write_oxford, write_zip
from scratch import HOLDOUT, LEADERBOARD, TEST_DICE

SUBMISSION = "results/cuties/submission.csv.gz"


def finders(**changes):
    config = load_config(**{"robots_data": None} | changes)
    return {name: task.data_type(name, config, None) for name, task in config.tasks.items()}


def test_the_score_files(built):
    number, data, recipe, interval = (built / HOLDOUT).read_text().splitlines()
    assert float(number) == pytest.approx(
        pd.read_parquet(built / "results/cuties/holdout_scores.parquet")["dice"].mean(), abs=1e-6
    )
    assert (data, recipe) == ("data: replica (1 holdout images)", "recipe: fast") and "95%" in interval
    assert "2 test images" in (built / TEST_DICE).read_text()
    score = json.loads((built / LEADERBOARD).read_bytes())
    assert (score["data"], score["recipe"], len(score["per_robot"])) == ("practice", "trees", 6)
    assert score["interval"][0] < score["score"] < score["interval"][1] and "token" in score["per_subgoal"]


def test_the_kaggle_zip_comes_first_and_its_ids_are_kept(scratch, members):
    del members["test_labels.csv"]
    members["test.csv"] = b'id,img\n007,images/test_0000.png\n"NA, too",images/test_0001.png\n'
    write_zip(scratch / "data/neoai-2026-day-1-cv.zip", members)
    assert "cuties_train/fast" not in scratch.ran(SUBMISSION)
    with gzip.open(scratch / SUBMISSION) as file:
        assert pd.read_csv(file, dtype=str, keep_default_na=False)["id"].tolist() == ["007", "NA, too"]


def test_practice_never_takes_a_real_path(scratch):
    model = (scratch / "results/cuties/model.safetensors").read_bytes()
    practice = ("--config", "cuties_data=practice")
    assert "practice_submission.csv.gz" in scratch.snakemake(SUBMISSION, *practice, fails=True)
    assert "practice_predictions_b.json" in scratch.snakemake("results/robots/predictions_b.json", fails=True)
    output = scratch.snakemake("results/cuties/practice_submission.csv.gz", *practice, "cuties_threshold=0.999")
    assert "every mask is empty" in output and "The contest cannot take this file: it is for practice data" in output
    assert not (scratch / SUBMISSION).exists()
    assert (scratch / "results/cuties/model.safetensors").read_bytes() == model


def test_missing_data_is_never_replaced_by_practice(scratch, monkeypatch):
    monkeypatch.chdir(scratch.root)
    shutil.rmtree("data")
    for task in ("cuties", "robots"):
        with pytest.raises(UserError, match=f"{task}_data is unset"):
            finders()[task].kind()
        with pytest.raises(UserError, match="does not exist"):
            finders(**{f"{task}_data": "gone"})[task].kind()
    shutil.rmtree("results")
    assert [finder.kind() for finder in finders().values()] == ["practice", "practice"]
    (scratch / "data").symlink_to("unmounted")
    for finder in finders().values():
        with pytest.raises(UserError, match="data is a link to unmounted, which is not there"):
            finder.kind()


def test_what_is_found_in_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data/robots").mkdir(parents=True)
    write_folder(tmp_path / "data", {"notes.txt": b"mine", "ships/train.csv": b"id,survived\n1,0\n"})
    write_zip(tmp_path / "data/sounds.zip", {"a.wav": b""})
    assert finders()["cuties"].path is None
    (tmp_path / "data/cv.zip.crdownload").touch()
    with pytest.raises(UserError, match="crdownload"):
        finders()["cuties"].kind()
    write_oxford(tmp_path / "data/pets", 1, 1)
    assert str(finders()["cuties"].path) == "data/pets"


def test_bad_test_data_stops_training_with_a_message_on_the_console(empty, members, followers):
    write_zip(empty / "data/pets.zip", members | {"images/test_0001.png": members["images/test_0001.png"][:999]})
    shutil.copytree(followers, empty / "data/robots")
    (empty / "data/robots/private/test_leaderboard_b_answers.json").write_text("[1, 2]")
    output = empty.snakemake(HOLDOUT, LEADERBOARD, "--keep-going", fails=True)
    assert "test_0001.png is truncated" in output and "has 2 actions for 300 snapshots" in output
    assert "Traceback" not in output and not any(empty.root.glob("results/cache/*_train/*"))


def test_the_contestants_layout_needs_no_test_labels(scratch, followers):
    folder = scratch / "my robots; $(echo)"
    shutil.copytree(followers / "public/train", folder / "train")
    shutil.copy(followers / "public/train_answers.json", folder / "train/labels.json")
    shutil.copytree(followers / "private/test_leaderboard_a", folder / "test_public")
    scratch.configure(robots_data=folder.name)
    scratch.snakemake("results/robots/predictions_public.json")
    assert len(json.loads((scratch / "results/robots/predictions_public.json").read_bytes())) == 300
    assert "test_public/labels.json" in scratch.snakemake("results/robots/test_public.json", fails=True)
    shutil.copy(scratch / "results/robots/predictions_public.json", folder / "test_public/labels.json")
    scratch.snakemake("results/robots/test_public.json")
    assert json.loads((scratch / "results/robots/test_public.json").read_bytes())["score"] == 100


def test_a_misspelt_key_is_named(empty):
    assert "cuties_recipie: unknown key; did you mean cuties_recipe?" in empty.snakemake(
        "--config", "cuties_recipie=rgb", fails=True
    )


def test_more_cores_than_the_machine_has_are_not_all_used(scratch):
    scratch.snakemake(LEADERBOARD, "-R", "robots_train", "robots_score", f"--cores={3 * available_cpu_count()}")
    newest = sorted(scratch.records().values(), key=lambda record: record["computed"])[-2:]
    assert {record["name"][:12]: record["threads"] for record in newest} == {
        "robots_train": available_cpu_count(),
        "robots_score": 1,
    }
