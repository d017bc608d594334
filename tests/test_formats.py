"""What a release stored must open, and predict the same, in every later one. Each format has a sample here.

If a change to a net or to the features fails a test here, it needs a new format version and a migration.
"""

import hashlib
import json

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from safetensors.numpy import save_file

from gridmedal import api
from gridmedal.cuties import nets
from gridmedal.cuties.recipe import Net
from gridmedal.cuties.training.wrapped_net import Segmenter
from gridmedal.errors import UserError
from gridmedal.robots.data.probe import fixed_snapshots
from gridmedal.robots.derive import derived
from gridmedal.robots.model import fingerprints
from samples import VIEWS, room, shared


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
    probe = fingerprints(derived(fixed_snapshots(), ("published", "planes", *VIEWS), "probe"))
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
        api.act([room("R")], stored(tmp_path, {}, task="robots", format_version=3))


@pytest.mark.parametrize(
    "name", ["cuties_fast", "robots_ensemble", "robots_reference", "robots_trees", "robots_trees_per_robot"]
)
def test_models_that_version_1_trained(name):
    folder = shared("stored_v1")
    model = folder / f"{name}.safetensors"
    if name == "cuties_fast":
        found = api.segment(folder / "render.png", model)
    else:
        found = api.act(folder / "snapshots.json", model)
    assert abs(found.chances - np.load(folder / "chances.npz")[name]).max() < 0.001


def test_a_cuties_model_of_version_1_refuses_another_activation(tmp_path, monkeypatch):
    net = {"kind": "lean", "widths": [4, 8]}
    arrays = {name: filled(name, tensor.shape) for name, tensor in Segmenter(Net(**net)).state_dict().items()}
    monkeypatch.setattr(nets.nn, "ReLU", torch.nn.SiLU)
    with pytest.raises(UserError, match="predicts otherwise"):
        api.segmenter(stored(tmp_path, arrays, task="cuties", training={"net": net}, probe="55ce3e5ec9765957"))


def test_a_cuties_model_of_version_2(tmp_path):
    net = {"kind": "lean", "widths": [4, 8]}
    segmenter = Segmenter(Net(**net))
    weights = {name: filled(name, tensor.shape) for name, tensor in segmenter.state_dict().items()}
    segmenter.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    checks = segmenter.on_the_fixed_input(32)
    assert checks[[3, 20], [7, 30]].tolist() == pytest.approx([0.487515, 0.482401], abs=1e-5)
    arrays = {f"{member}/{name}": array for member in (0, 1) for name, array in weights.items()}
    model = stored(
        tmp_path, arrays | {"gridmedal.checks": np.stack([checks] * 2)}, format_version=2, task="cuties",
        data="replica", training={"net": net}, probe="55ce3e5ec9765957",
        prediction={"sides": [96], "threshold": 0.9, "speck": 0.1},
    )  # fmt: skip
    Image.new("RGB", (50, 40), "orange").save(tmp_path / "photo.png")
    found = api.segment(tmp_path / "photo.png", model)
    assert found.chances.mean() == pytest.approx(0.6185, abs=1e-3) and not found.cells.any()


def test_a_robot_model_of_version_2(tmp_path):
    header = {"format_version": 2, "task": "robots", "probe": {}, "facts": {}, "data": "simulated"}
    checks = {"gridmedal.checks": np.eye(6, dtype=np.float32)[[0] * 120]}
    model = stored(tmp_path, checks, recipe={"model": "always_up", "features": []}, **header)
    assert api.act([room("R")], model).actions == [0]


def test_runs_of_version_1(tmp_path):
    for time, (name, right) in enumerate({"aaaa0000": [0, 0, 100, 0], "bbbb0000": [100, 0, 100, 100]}.items()):
        (folder := tmp_path / "runs/robots" / name).mkdir(parents=True)
        examples = {"row": range(4), "score": right, "stratum": 0, "group": range(4), "subgoal": 1}
        pd.DataFrame(examples).to_parquet(folder / "examples.parquet")
        facts = {
            "format_version": 1, "task": "robots", "recipe": "trees", "time": time, "score": np.mean(right),
            "interval": [0, 100], "settings": {"seed": 0, "iterations": 5 + time}, "fold": None, "code": {}, "read": {},
            "data": {"kind": "practice", "path": None, "absolute_path": None, "content": ["a"], "practice": {}},
            "source": "",
        }  # fmt: skip
        (folder / "run.json").write_text(json.dumps(facts))
    assert api.runs("robots", results=tmp_path)["changed"].tolist() == ["the first", "iterations 5 → 6"]
    assert api.compare("robots", results=tmp_path).difference == 50


@pytest.mark.parametrize("name", ["cuties_two_members", "robots_ensemble", "robots_trees", "robots_my_tree"])
def test_models_that_version_2_trained(name, own_file):
    inputs, folder = shared("stored_v1"), shared("stored_v2")
    own_file("my_tree", (folder / "my_tree.py").read_text())
    if name.startswith("cuties"):
        found = api.segment(inputs / "render.png", folder / f"{name}.safetensors")
    else:
        found = api.act(inputs / "snapshots.json", folder / f"{name}.safetensors")
    assert abs(found.chances - np.load(folder / "chances.npz")[name]).max() < 0.001
