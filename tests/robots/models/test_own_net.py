import json
import sys

import numpy as np
import pytest

from gridmedal import api
from gridmedal.errors import UserError
from gridmedal.robots.data.recipe_check import checked
from samples import own_files, table_of
from trainings import robot_model


@pytest.fixture
def fitted(own_file, followers, tmp_path):
    rows = json.loads((followers / "public/train/observations.json").read_bytes())
    labels = np.array(json.loads((followers / "public/train_answers.json").read_bytes()), np.uint8)

    def fit(text=own_files()["my_mlp.py"], **keys):  # noqa: B008
        recipe, _ = checked("here", {"model": own_file("my_mlp", text), "width": 16, **keys})
        model = robot_model(tmp_path / str(keys), table_of(rows, recipe["features"]), labels, recipe)
        return api.act(rows, model).chances, labels

    return fit


def test_it_learns_pooled_or_for_each_robot_and_follows_its_seed(fitted):
    (pooled, labels), (again, _), (other, _) = fitted(), fitted(seed=0), fitted(seed=1)
    each, _ = fitted(per_robot=True)
    assert (pooled == again).all() and (pooled != other).any() and (pooled != each).any()
    assert (pooled.argmax(axis=1) == labels).mean() > 0.5 and (each.argmax(axis=1) == labels).mean() > 0.5


def test_a_wrong_shape_is_named(fitted):
    with pytest.raises(UserError, match=r"returns \(2, 16\).*logits of \(2, 6\)"):
        fitted("import torch\ndef build(inputs, width): return torch.nn.Linear(inputs, width)")


@pytest.mark.parametrize(
    ("head", "parameters", "imported"),
    [("", "width: int, depth=2", False), ("DEPTH = 2", "width: int, depth=DEPTH", True)],
)
def test_its_keys_are_checked_without_importing_it_where_that_is_possible(own_file, head, parameters, imported):
    name = own_file("plain_net", f"{head}\ndef build(inputs, {parameters}): ...")
    recipe, _ = checked("here", {"model": name, "width": "8"})
    assert (recipe["width"], recipe["depth"], name in sys.modules) == (8, 2, imported)
    with pytest.raises(UserError, match="unexpected keyword argument 'widht'"):
        checked("here", {"model": name, "widht": 8})
