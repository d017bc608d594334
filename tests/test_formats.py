"""Format version 1. A model stored by a release must open, and predict the same, in every later one.

If a change to a net or to the features fails a test here, it needs a new format version and a migration.
"""

import hashlib
import json

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import save_file

from gridmedal import api
from gridmedal.cuties.nets import Segmenter
from gridmedal.cuties.recipe import Net
from gridmedal.errors import UserError
from gridmedal.robots.data.probe import feature_probe
from samples import VIEWS, room


def stored(folder, arrays, **header):
    save_file(arrays, folder / "model.safetensors", {"gridmedal": json.dumps({"format_version": 1, **header})})
    return folder / "model.safetensors"


def filled(name, shape):
    """Weights that follow from their name, so that none need be kept."""
    values = np.random.RandomState(list(name.encode())).normal(0, 0.3, shape).astype(np.float32)
    return np.asarray(abs(values) + 0.5 if name.endswith(("running_var", "spread")) else values)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"kind": "lean"}, (0.61846, 3.025e-4)),
        ({"kind": "unet"}, (0.56529, 1.976e-3)),
        ({"kind": "lean", "glyph_gain": 0.15}, (0.61844, 1.904e-4)),
    ],
)
def test_cuties_models(tmp_path, keys, expected):
    net = {"widths": [4, 8], "colour_only": False, "attention": 1, **keys}
    arrays = {name: filled(name, tensor.shape) for name, tensor in Segmenter(Net(**net)).state_dict().items()}
    model = stored(tmp_path, arrays, task="cuties", training={"net": net}, probe="55ce3e5ec9765957")
    random = np.random.RandomState(0)
    render = random.randint(256, size=(1280, 1280, 3)).astype(np.uint8)
    render[::10] = 0
    Image.fromarray(render).save(tmp_path / "render.bmp")
    chances = api.segment(tmp_path / "render.bmp", model).chances
    assert chances.mean() == pytest.approx(expected[0], abs=1e-4)
    assert chances.std() == pytest.approx(expected[1], rel=0.01)  # The mean hardly depends on the input.


def test_robot_features():
    probe = feature_probe(("published", "planes", *VIEWS))
    assert hashlib.sha256(json.dumps(probe, sort_keys=True).encode()).hexdigest()[:16] == "5303c479e43afb0b"


def test_an_ensemble_with_its_trees(tmp_path):
    shapes = {
        "first": (6, 1, 10, 2),
        "first_bias": (6, 10, 1),
        "later.0": (6, 6, 4),
        "biases.0": (6, 6, 1),
        "mask": (6, 1, 2),
    }
    tree = {
        "bias": np.zeros(6), "roots": [0], "actions": [3], "children": [[1, 2], [1, 1], [2, 2]], "feature": [1, 0, 0],
        "threshold": [0.5, 0, 0], "going_left": [0, 0, 0], "value": [0, -2.0, 2.0],
    }  # fmt: skip
    arrays = {f"stack0/{name}": filled(name, shape) for name, shape in shapes.items()}
    arrays |= {f"forest0/{name}": np.array(values) for name, values in tree.items()}
    arrays |= {"standards/geometry.target_offset": filled("standard", (2, 2)), "bars": filled("bars", (2, 6))}
    views = [["geometry.target_offset"]] * 6
    model = stored(
        tmp_path, arrays | {"weights": np.full((6, 2), 0.5)}, task="robots", probe={},
        recipe={"model": "ensemble", "features": ["geometry"]},
        facts={"views": views, "tree_views": views, "members": [{"widths": [4]}]},
    )  # fmt: skip
    assert api.act([room("R..o")], model).chances[0].tolist() == pytest.approx(
        [0.0866, 0.2533, 0.1099, 0.3287, 0.1567, 0.0648], abs=1e-4
    )


def test_a_later_format_is_refused(tmp_path):
    with pytest.raises(UserError, match="Upgrade gridmedal"):
        api.act([room("R")], stored(tmp_path, {}, task="robots", format_version=2))
