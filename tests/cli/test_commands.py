import gzip
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from gridmedal import api
from gridmedal.common import stored_model
from gridmedal.cuties import pictures
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.scoring import rle
from gridmedal.cuties.stages.practice import drawn_pet
from gridmedal.errors import UserError
from samples import room, write_zip
from scratch import HOLDOUT


def test_segment(scratch, members):
    (scratch / "render.jpg").write_bytes(members["images/test_0000.png"])
    Image.open(io.BytesIO(members["images/test_0000.png"])).save(scratch / "lossy.jpg")
    drawn_pet(np.random.RandomState(0))[0].resize((1280, 1280)).save(scratch / "my cat.jpg")
    drawn_pet(np.random.RandomState(0))[0].resize((300, 170)).save(scratch / "wide.png")
    output = scratch.gridmedal(
        "segment", "render.jpg", "lossy.jpg", "wide.png", "my cat.jpg", "--print", "--threshold=0.01", status=1
    )
    assert "render.jpg (render)" in output and "my cat.jpg (photo, converted)" in output
    assert "lossy.jpg was saved as JPEG" in output and "\x1b[38;2;" in output
    mask = np.asarray(Image.open(scratch / "segmented/render_mask.png"))
    assert mask.any() and not (mask & ~np.asarray(Image.open(scratch / "render.jpg")).any(axis=2)).any()
    assert Image.open(scratch / "segmented/my cat_overlay.png").size == (1280, 1280)
    assert {Image.open(path).size for path in scratch.root.glob("segmented/wide_photo_*")} == {(300, 170)}
    assert len(list(scratch.root.glob("segmented/wide_*"))) == 4 and not any(
        scratch.root.glob("segmented/render_photo*")
    )


def test_a_model_takes_its_settings_along_and_refuses_other_code(scratch, members, tmp_path, monkeypatch):
    scratch.configure(
        cuties_threshold=0.3, cuties_recipes={"fast": {"members": 2, "speck": 0.5, "prediction_degrees": 8}}
    )
    assert scratch.ran(HOLDOUT) == {
        f"cuties_{name}" for name in ("train/fast+seed1", "model/fast", "predict/fast_holdout", "score_holdout/fast")
    }
    model = shutil.copy(scratch / "results/cuties/model.safetensors", tmp_path)
    assert stored_model.load(Path(model), "cuties")[0]["data"] == "replica"
    made = json.loads((scratch / "results/cuties/records/holdout.json").read_bytes())
    (row,) = pd.read_parquet(scratch / "results/cache" / made["artifact"] / "examples.parquet").itertuples()
    replica = next(name for name in made["records"] if name.startswith("cuties_replica"))
    (tmp_path / "render.png").write_bytes(Archive(scratch / "results/cache" / replica / "cuties.zip").read(row.id))
    monkeypatch.chdir(tmp_path)
    found = api.segment("render.png", model)
    chances = np.load(
        next(scratch / "results/cache" / n / "chances-0000.npy" for n in made["records"] if "_predict" in n)
    )
    assert np.allclose(found.chances, chances[0], atol=1e-5) and (found.cells == pictures.unpacked(row.cells)).all()
    scratch.edit("cuties/nets.py", "nn.ReLU(inplace=True)", "nn.GELU()")
    assert "predicts otherwise than when it was trained" in scratch.gridmedal(
        "segment", tmp_path / "render.png", status=1
    )


def test_segmenting_the_exported_holdout_scores_what_the_workflow_scored(scratch, monkeypatch):
    monkeypatch.chdir(scratch.root)
    scratch.snakemake(HOLDOUT, "--config", "cuties_data=own/pets")
    scratch.gridmedal("score", "--data", "own/pets", "--export-holdout", "holdout.csv")
    listed = pd.read_csv("holdout.csv")
    listed["mask_rle"] = [rle.encode(api.segment(f"own/pets/{image}").mask) for image in listed["img"]]
    listed.to_csv("mine.csv", sep=";")
    (grade,) = api.score("mine.csv", "own/pets")
    assert (grade.split, grade.score) == (
        "holdout",
        pytest.approx(float((scratch / HOLDOUT).read_text().split()[0]), abs=1e-4),
    )


def test_act_agrees_with_the_workflow(scratch):
    target = "results/robots/predictions_b.json"
    scratch.snakemake(target, "--config", "robots_data=own/robots")
    snapshots = "own/robots/private/test_leaderboard_b/observations.json"
    assert json.loads(scratch.gridmedal("act", snapshots)) == json.loads((scratch / target).read_bytes())
    assert "sub-goal: " in scratch.gridmedal("act", snapshots, "--draw", 3)
    assert " R^   *   * [Or]" in api.act([room("R..o")], scratch / "results/robots/model.safetensors").draw(0)
    other = scratch.copy(scratch.root.with_name("other"))
    other.edit("robots/forest.py", "softmax(logits,", "softmax(2 * logits,")
    assert "predicts otherwise" in other.gridmedal("act", snapshots, status=1)
    scratch.edit("robots/bfs.py", "UNREACHABLE = 30", "UNREACHABLE = 40")
    assert "Train it again" in scratch.gridmedal("act", snapshots, status=1)


def test_a_class_of_robot_submissions(empty, followers):
    labels = json.loads((followers / "private/test_leaderboard_b_answers.json").read_bytes())
    for name, actions in {"up": [0] * 300, "short\x1b[2J": labels[1:], "perfect": [labels], "same": labels}.items():
        (empty / f"{name}.json").write_text(json.dumps(actions))
    files = sorted(path.name for path in empty.root.glob("*.json"))
    assert "--split a or b" in empty.gridmedal("score", *files, "--data", followers, status=1)
    lines = empty.gridmedal("score", *files, "--data", followers, "--split", "b", status=1).splitlines()
    assert [line.split()[0] for line in lines] == ["rank", "1", "1", "3", "-"]
    assert (
        "100.0000" in lines[1]
        and "simulated" in lines[1]
        and "299 actions for 300" in lines[4]
        and "\x1b" not in lines[4]
    )


def test_cuties_submissions(members, tmp_path):
    masks = {f"test_000{n}": np.asarray(Image.open(io.BytesIO(members[f"masks/test_000{n}.png"]))) for n in range(2)}
    rows = [f"{name},{rle.encode(mask)}\n" for name, mask in masks.items()]
    files = {
        "half.csv": [rows[0], "test_0001,\n"],
        "true.csv.gz": rows[::-1],
        "twice.csv": rows * 2,
        "short.csv": rows[:1],
    }
    for name, lines in files.items():
        content = "".join(["id,mask_rle\n", *lines]).encode()
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    grades = api.score([tmp_path / name for name in files], write_zip(tmp_path / "pets.zip", members))
    assert [grade.score for grade in grades] == [1, 0.5, None, None]
    assert "repeats the id" in grades[2].note and "lacks 1 ids" in grades[3].note
    del members["test_labels.csv"]
    (grade,) = api.score(tmp_path / "half.csv", write_zip(tmp_path / "private.zip", members))
    assert grade.valid and grade.score is None and "private" in grade.note


def test_a_model_of_the_wrong_task_or_no_model(built):
    with pytest.raises(UserError, match="is a cuties model"):
        api.act([room("R")], built / "results/cuties/model.safetensors")
    with pytest.raises(UserError, match="cannot be read as a gridmedal model"):
        api.act([room("R")], built / "config.yaml")


def test_init_overwrites_nothing(empty):
    assert "already exists" in empty.gridmedal("init", status=1)


def test_large_trains_on_a_cpu_and_its_model_asks_for_the_brightest_colours(scratch, monkeypatch):
    small = {"net": {"widths": [4] * 5}, "epochs": 2, "sides": [64], "prediction_sides": [96]}
    scratch.configure(cuties_data="own/pets", cuties_recipe="large", cuties_recipes={"large": small})
    assert "cuties_features/train_brightest" in scratch.ran(HOLDOUT)
    assert "Training without compiling" in scratch.output
    made = {name.partition("-")[0]: scratch / "results/cache" / name for name in scratch.records()}
    image = pd.read_parquet(made["cuties_predict/large_holdout"] / "images.parquet")["id"][0]
    monkeypatch.chdir(scratch.root)
    expected = np.load(made["cuties_predict/large_holdout"] / "chances-0000.npy")[0]
    assert np.allclose(api.segment(f"own/pets/{image}").chances, expected, atol=1e-6)
    scratch.configure(cuties_recipes={"large": {"compiled": False, "cuda_graphs": False}})
    assert "Nothing to be done" in scratch.snakemake(HOLDOUT)
