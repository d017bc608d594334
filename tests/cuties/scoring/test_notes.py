"""A wrongly encoded mask keeps the contest's score, and the note names the cause."""

import gzip
import io
import resource
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from gridmedal import api
from gridmedal.cuties.scoring import rle
from samples import write_zip

WORDS = ("row by row", "counted from 0", "cells in place of pixels", "cut at 32,767", "Python list", "are black")


def from_zero(text):
    return " ".join(map(str, (np.array(text.split(), int).reshape(-1, 2) - [1, 0]).ravel()))


def cells(mask):
    return mask.reshape(128, 10, 128, 10).any(axis=(1, 3))


def cut(text, whole_pairs=True):
    words = text[:32767].split()
    return " ".join(words[: len(words) // 2 * 2 - (not whole_pairs)])


def table(members, encode):
    masks = {f"test_000{n}": np.asarray(Image.open(io.BytesIO(members[f"masks/test_000{n}.png"]))) for n in range(2)}
    return "id,mask_rle\n" + "".join(f'{name},"{encode(mask.view(np.uint8) != 0)}"\n' for name, mask in masks.items())


@pytest.mark.parametrize("private", [False, True])
@pytest.mark.parametrize(
    ("encode", "named", "valid"),
    [
        (rle.encode, [], True),
        (lambda mask: rle.encode(mask & (np.arange(1280) % 97 == 3)), [], True),
        (lambda mask: "", [], True),
        (lambda mask: rle.encode(mask.T), ["row by row"], True),
        (lambda mask: from_zero(rle.encode(mask)), ["counted from 0"], True),
        (lambda mask: from_zero(rle.encode(mask.T)), ["row by row", "counted from 0"], True),
        (lambda mask: rle.encode(cells(mask)), ["cells in place of pixels"], True),
        (lambda mask: cut(rle.encode(mask)), ["cut at 32,767"], True),
        (lambda mask: cut(rle.encode(mask.T)), ["row by row", "cut at 32,767"], True),
        (lambda mask: cut(rle.encode(mask), whole_pairs=False), ["cut at 32,767"], False),
        (lambda mask: str(list(map(int, rle.encode(mask).split()))), ["Python list"], False),
        (lambda mask: rle.encode(np.kron(cells(mask), np.ones((10, 10), bool))), ["are black"], True),
    ],
)
def test_the_note(members, tmp_path, encode, named, valid, private):
    (tmp_path / "a.csv").write_text(table(members, encode))
    if private:
        del members["test_labels.csv"]
    (grade,) = api.score(tmp_path / "a.csv", write_zip(tmp_path / "pets.zip", members))
    assert ([word for word in WORDS if word in grade.note], grade.valid) == (named, valid)
    assert private or bool(grade.note) == bool(named)
    assert not named or (grade.score or 0) < 0.95


def test_a_zip_with_one_csv(members, pets_zip, tmp_path):
    text = table(members, rle.encode)
    one = write_zip(tmp_path / "one.zip", {"my/Sub.CSV": text, "__MACOSX/my/._Sub.CSV": b"?", "my/.DS_Store": b"?"})
    good, bad = api.score([one, write_zip(tmp_path / "two.zip", {"a.csv": text, "b.csv": text})], pets_zip)
    assert good.score == 1 and "with 2 CSV files" in bad.note


@pytest.mark.parametrize("filler", [b"1", b"\n"])
def test_a_bomb_is_refused_in_bounded_memory_and_the_rest_are_ranked(members, pets_zip, tmp_path, filler):
    (tmp_path / "bomb.csv.gz").write_bytes(gzip.compress(b"id,mask_rle\n") + gzip.compress(filler * 2**24) * 200)
    (tmp_path / "good.csv").write_text(table(members, rle.encode))
    done = subprocess.run(
        [sys.executable, "-m", "gridmedal.cli", "score", tmp_path, "--data", pets_zip], text=True, capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31)),
    )  # fmt: skip
    _, good, bomb = done.stdout.splitlines()
    assert "1.0000" in good and "REJECTED" in bomb and "limit" in bomb
