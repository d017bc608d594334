"""The students' folder holds no answer."""

import csv
import io
import json
import shutil
import subprocess

import pandas as pd
import pytest
from PIL import Image, ImageOps, PngImagePlugin

from gridmedal import api
from gridmedal.cuties.data import images
from gridmedal.cuties.data.holdout import holdout_rows
from gridmedal.errors import UserError
from gridmedal.robots.rooms import room_numbers
from samples import blocks, encoded, table_of, write_folder, write_zip


def everything(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def pixels(content):
    return images.read_photo(content, "x").tobytes()


@pytest.mark.parametrize("private", [False, True])
def test_cuties(members, tmp_path, private):
    def opened(name):
        return Image.open(io.BytesIO(members[f"{name}.png"]))

    secret = [f"train_{row:04d}" for row in holdout_rows(10)] if private else ["test_0000", "test_0001"]
    spare = [f"train_{row:04d}" for row in range(10) if row not in holdout_rows(10)]
    (named := PngImagePlugin.PngInfo()).add_text("Source", "Abyssinian_1")
    members |= {
        f"images/{spare[0]}.png": encoded(opened(f"images/{secret[0]}"), "BMP"),
        f"masks/{spare[0]}.png": members[f"masks/{secret[0]}.png"],
        f"images/{spare[1]}.png": encoded(ImageOps.mirror(opened(f"images/{secret[0]}"))),
        f"images/{spare[2]}.png": encoded(opened(f"images/{spare[2]}"), pnginfo=named),
    }
    answers = {pixels(members[f"masks/{name}.png"]) for name in secret}
    renamed = {
        n.replace("_00", "_Abyssinian_"): c.replace(b"_00", b"_Abyssinian_") if "csv" in n else c
        for n, c in members.items()
    }
    if private:
        del renamed["test_labels.csv"]
    counts = api.handout("cuties", write_zip(tmp_path / "pets.zip", renamed), tmp_path / "students", tmp_path / "key")
    assert counts == {"train": 6 if private else 8, "test": 2, "left_out": 2}
    given = everything(tmp_path / "students")
    assert not any(b"Abyssinian" in name.encode() + content for name, content in given.items())
    assert not answers & {pixels(content) for name, content in given.items() if name.endswith(".png")}
    assert {pixels(c) for name, c in everything(tmp_path / "key").items() if name.startswith("masks")} == answers
    sample = tmp_path / "students/sample_submission.csv"
    assert [api.score(sample, tmp_path / data)[0].score for data in ("key", "students")] == [0, None]


@pytest.mark.parametrize("private", [False, True])
def test_robots(followers, tmp_path, private):
    data = shutil.copytree(followers, tmp_path / "data")
    for path in data.rglob("observations.json"):
        path.write_text(json.dumps([row | {"action": 1} for row in json.loads(path.read_bytes())]))
    for path in data.glob("private/*.json") if private else ():
        path.unlink()
    api.handout("robots", data, tmp_path / "students", tmp_path / "key")
    given = everything(tmp_path / "students")
    assert given.keys() == {
        "README.md", "gridmedal.json", "sample_predictions.json", "test_public/observations.json",
        "train/observations.json", "train/labels.json",
    }  # fmt: skip
    assert json.loads(given["gridmedal.json"]) == {"data": "simulated"}
    assert not any(word in content for content in given.values() for word in (b"seed", b"noise", b'"action"'))
    train, test = (json.loads(given[f"{name}/observations.json"]) for name in ("train", "test_public"))
    rooms = room_numbers(table_of([*train, *test]))
    assert len(set(rooms[len(train) :]) - set(rooms[: len(train)])) == len(test) > 80
    (grade,) = api.score(tmp_path / "key/test_public/labels.json", tmp_path / "key")
    assert (grade.score, grade.data) == (100, "simulated")


@pytest.mark.parametrize(
    ("students", "key", "message"),
    [
        ("full", "b", "not empty"),
        ("a", "full", "not empty"),
        ("a", "a/key", "inside"),
        ("a", "link/key", "inside"),
        ("a", "a", "inside"),
    ],
)
def test_refusals(followers, tmp_path, students, key, message):
    write_folder(tmp_path, {"full/mine.txt": b"mine"})
    (tmp_path / "link").symlink_to("a")
    with pytest.raises(UserError, match=message):
        api.handout("robots", followers, tmp_path / students, tmp_path / key)
    assert everything(tmp_path) == {"full/mine.txt": b"mine"}


def test_a_class_contest_as_the_manual_has_it(scratch, followers):
    shutil.copytree(followers, scratch / "my_robots")
    (scratch / "data").rename(scratch / "oxford")
    scratch.configure(cuties_recipes={"quick": {"epochs": 1, "net": {"widths": [4, 8]}}})
    for command in "".join(blocks("classes.md", "sh")).splitlines():
        program, *arguments = command.split()
        if program in ("mkdir", "cp"):
            subprocess.run([program, *arguments], cwd=scratch.root, check=True)
        else:
            (scratch.snakemake if program == "snakemake" else scratch.gridmedal)(*arguments)
    cuties, robots = (pd.read_csv(scratch / f"{task}_grades.csv") for task in ("cuties", "robots"))
    assert (cuties["data"].tolist(), cuties["rank"].tolist()) == (["replica"], [1]) and robots["score"][0] > 50


def test_the_grade_sheet_keeps_names_as_text(empty, followers):
    labels = (followers / "private/test_leaderboard_b_answers.json").read_bytes()
    write_folder(
        empty.root, {"=1+1.json": labels, "in/Zoë/marked.json": b"\xef\xbb\xbf" + labels, "in/._litter.json": b"?"}
    )
    score = ("score", "=1+1.json", "in", "--data", followers, "--split", "b", "--csv")
    empty.gridmedal(*score, "grades.csv")
    first, second = csv.DictReader((empty / "grades.csv").read_text("utf-8-sig").splitlines())
    assert (first["file"], first["note"], second["file"]) == ("'=1+1.json", "", "in/Zoë/marked.json")
    assert float(second["score"]) == 100 and "official grader rejects its byte-order mark" in second["note"]
    assert "already exists" in empty.gridmedal(*score, "config.yaml", status=1)
