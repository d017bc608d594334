import numpy as np
import pytest
import torch

from gridmedal.api.segmenting import _from_its_recipe
from gridmedal.common import checkpoint
from gridmedal.cuties import channels
from gridmedal.cuties.predictor import Predictor, mirrored
from gridmedal.cuties.recipe import Net
from gridmedal.cuties.training.wrapped_net import Segmenter
from gridmedal.project import load_config

NET = {"kind": "lean", "widths": [4, 8]}


@pytest.fixture
def predictor(tmp_path):
    torch.manual_seed(0)
    weights = {f"0/{name}": (2 * tensor).numpy() for name, tensor in Segmenter(Net(**NET)).state_dict().items()}
    checkpoint.save(tmp_path, "cuties", {"training": {"net": NET}, "probe": ""}, weights)
    return Predictor([tmp_path], "")


@pytest.mark.parametrize("side", [96, 128, 160, 192])
def test_any_side_leaves_the_pet_where_it_is(predictor, monkeypatch, side):
    seen = set()

    def pet_is_ink(_, features):
        seen.add((features.shape[1:], *features.unique().tolist()))
        return features[..., channels.INK] - 100

    monkeypatch.setattr(Segmenter, "forward", pet_is_ink)
    features = np.zeros((1, 128, 128, 13), np.uint8)
    features[:, 8:40, 64:124] = 200
    assert ((predictor(features, [side]) > 0.5) == (features[..., channels.INK] > 0)).all()
    assert seen == {((side, side, 13), 0, 200)}


@pytest.mark.parametrize("degrees", [8, 45])
def test_turned_views_leave_the_pet_where_it_is(predictor, monkeypatch, degrees):
    seen = []

    def pet_is_ink(_, features):
        seen.append(features.numpy().tobytes())
        assert features.unique().tolist() == [0, 200]
        return features[..., channels.INK] - 100

    monkeypatch.setattr(Segmenter, "forward", pet_is_ink)
    features = np.zeros((1, 128, 128, 13), np.uint8)
    features[:, :40, 64:] = 200
    error = abs(predictor(features, [128, 192], degrees)[0] - (features[0, ..., channels.INK] > 0))
    error[39:41], error[:, 63:65] = 0, 0  # Along the outline, the way back blends.
    assert error.max() < 0.1
    assert len(set(seen)) == 8


def test_sides_are_averaged_and_commute_with_the_mirror(predictor):
    features = np.random.default_rng(0).integers(256, size=(2, 128, 128, 13), dtype=np.uint8)
    small, large, both = (predictor(features, sides) for sides in ([96], [160], [96, 160]))
    assert abs(small - large).max() > 0.001
    assert np.allclose(both, (small + large) / 2, atol=1e-6)
    assert np.allclose(predictor(mirrored(torch.from_numpy(features)).numpy(), [96, 160])[..., ::-1], both, atol=1e-6)


def test_a_model_of_version_1_is_masked_as_its_own_recipe_says(capsys):
    best = load_config().cuties_recipes["best"]
    training = best.model_dump(mode="json") | {"mixed_precision": False}
    assert _from_its_recipe(training, "old") == {
        "sides": best.prediction_sides,
        "degrees": best.prediction_degrees,
        "threshold": 0.5,
        "speck": best.speck,
    }
    assert _from_its_recipe(training | {"epochs": 1}, "old") == {
        "sides": (128,),
        "degrees": 0,
        "threshold": 0.5,
        "speck": 0,
    }
    assert "old does not say how it predicts" in capsys.readouterr().err


def test_a_model_of_version_1s_best_keeps_its_masking():
    training = {
        "net": {"kind": "lean", "widths": [24, 48, 96, 128, 160], "attention": 1, "glyph_gain": 0.15},
        "epochs": 160, "batch_size": 32, "lanes": 2, "learning_rate": 0.003, "weight_decay": 0.04, "muon_rate": 0.015,
        "schedule": "linear", "averaged_epochs": 14, "outline": 0.5, "sides": [64, 96, 96, 128, 128], "seed": 0,
        "augmentation": {"zoom": [0.75, 1.45], "degrees": 18.0, "shift": 14.0, "colour": 0.2},
    }  # fmt: skip
    assert _from_its_recipe(training, "old") == {
        "sides": (96, 128, 160, 192),
        "degrees": 0,
        "threshold": 0.5,
        "speck": 0.05,
    }
