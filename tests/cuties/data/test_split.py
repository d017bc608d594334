"""No copy of a held-out image is trained on: not an equal one, a mirrored one, or a nearly equal one."""

import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from gridmedal.cuties.data.holdout import holdout_rows
from gridmedal.cuties.stages import features, split
from samples import encoded, write_zip


def one_pixel_less(pixels):
    changed = pixels.copy()
    changed[tuple(np.argwhere(pixels.reshape(1280, 1280, -1).max(axis=2) > 0)[0])] = 0
    return changed


@pytest.fixture
def with_copies(members, tmp_path):
    """Return the features' folder, the two held-out rows, and the rows of their copies."""
    rows = [line.split(",") for line in members["train.csv"].decode().split()[1:]]
    held = sorted(holdout_rows(len(rows)))
    originals, copies = [held[0], held[0], held[1]], [row for row in range(len(rows)) if row not in held][:3]
    for change, original, copy in zip((np.copy, np.fliplr, one_pixel_less), originals, copies, strict=True):
        for source, target in zip(rows[original], rows[copy], strict=True):
            members[target] = encoded(Image.fromarray(change(np.asarray(Image.open(io.BytesIO(members[source]))))))
    features.run(tmp_path, write_zip(tmp_path / "pets.zip", members), "train")
    return tmp_path, originals, copies


def roles(folder, fold=None):
    split.run(folder, folder, fold)
    return pd.read_parquet(folder / "split.parquet")["role"].to_numpy()


def test_copies_stay_out_of_training_and_in_one_fold(with_copies):
    folder, originals, copies = with_copies
    assert np.flatnonzero(roles(folder) == "copy").tolist() == copies
    held = np.array([roles(folder, (fold, 3)) == "holdout" for fold in (1, 2, 3)])
    assert (held.sum(axis=0) == 1).all() and (held[:, originals] == held[:, copies]).all()
