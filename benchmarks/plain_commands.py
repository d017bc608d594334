"""The baselines of the commands: `python plain_commands.py NAME ARGUMENTS...`. Each imports only what it needs.

They check nothing and give no interval. Those of `segment` and `act` run no model, so they are a floor.
"""

import csv
import importlib
import io
import json
import sys
import zipfile
from pathlib import Path


def compare(first: str, second: str) -> None:
    import pandas as pd
    from scipy import stats

    print(stats.ttest_rel(*(pd.read_parquet(file)["score"] for file in (second, first))).confidence_interval())


def segment(out: str, *photos: str) -> None:
    """Import torch, and save each photo at the size of a render."""
    from PIL import Image

    importlib.import_module("torch")
    for photo in photos:
        Image.open(photo).convert("RGB").resize((1280, 1280), Image.Resampling.NEAREST).save(out, "PNG")


def act(snapshots: str) -> None:
    """Import torch, and read the rooms."""
    import torch

    print(torch.tensor([row["image"] for row in json.loads(Path(snapshots).read_bytes())]).shape)


def score_cuties(data: str, submission: str) -> None:
    import numpy as np
    from PIL import Image

    csv.field_size_limit(2**30)
    scores = []
    with zipfile.ZipFile(data) as archive, open(submission, newline="") as file:
        for row in csv.DictReader(file):
            true = np.asarray(Image.open(archive.open(f"masks/{row['id']}.png"))).ravel("F") > 0
            predicted, numbers = np.zeros_like(true), list(map(int, row["mask_rle"].split()))
            for start, length in zip(numbers[::2], numbers[1::2], strict=True):
                predicted[start - 1 : start - 1 + length] = True
            scores.append(2 * (predicted & true).sum() / max(predicted.sum() + true.sum(), 1))
    print(np.mean(scores))


def score_robots(snapshots: str, answers: str, *submissions: str) -> None:
    import numpy as np

    robots = np.array([row["robot_id"] for row in json.loads(Path(snapshots).read_bytes())])
    labels = np.array(json.loads(Path(answers).read_bytes()))
    for submission in submissions:
        right = np.array(json.loads(Path(submission).read_bytes())) == labels
        print(np.mean([right[robots == robot].mean() for robot in np.unique(robots)]))


def handout_cuties(data: str, out: str) -> None:
    """Look at each image once, as the search for copies must, and unpack all."""
    from PIL import Image

    with zipfile.ZipFile(data) as archive:
        for name in archive.namelist():
            if name.startswith("images/"):
                Image.open(io.BytesIO(archive.read(name))).reduce(40)
        archive.extractall(out)


def handout_robots(snapshots: str, out: str) -> None:
    Path(out).write_text(json.dumps(json.loads(Path(snapshots).read_bytes())))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
