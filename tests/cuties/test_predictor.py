import numpy as np
import pytest
import torch

from gridmedal.common import checkpoint
from gridmedal.cuties import channels
from gridmedal.cuties import predictor as predictor_module
from gridmedal.cuties.opening import _unstored_settings
from gridmedal.cuties.predictor import Predictor, mirrored
from gridmedal.cuties.recipe import Net
from gridmedal.cuties.training.wrapped_net import Segmenter
from gridmedal.engine.config import load_config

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


def test_a_bare_training_is_masked_as_its_own_recipe_says(capsys):
    training = load_config().tasks["cuties"].recipes["best"].training_keys()
    found = _unstored_settings({"format_version": 2, "training": training}, "bare")
    assert found == {"sides": (128, 160, 192), "degrees": 8, "threshold": 0.5, "speck": 0.05}
    found = _unstored_settings({"format_version": 2, "training": training | {"epochs": 1}}, "bare")
    assert found == {"sides": (128,), "degrees": 0, "threshold": 0.5, "speck": 0}
    assert "bare does not say how it predicts" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("kind", "zoom", "sides", "speck"), [("lean", [0.75, 1.45], [96, 128, 160, 192], 0.05), ("unet", [1, 1], [128], 0)]
)
def test_a_model_of_version_1_ignores_todays_recipes(tmp_path, monkeypatch, kind, zoom, sides, speck):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.yaml").write_text("cuties_recipes: {fast: {speck: 0.5}, reference: {prediction_sides: [64]}}")
    header = {"format_version": 1, "training": {"net": {"kind": kind}, "augmentation": {"zoom": zoom}}}
    assert _unstored_settings(header, "old") == {"sides": sides, "degrees": 0, "threshold": 0.5, "speck": speck}


def test_rotated_views_pass_the_default_memory_layout_to_grid_sample(monkeypatch):
    layouts, sample = [], torch.nn.functional.grid_sample

    def watched(images, *arguments, **options):
        layouts.append(images.is_contiguous())
        return sample(images, *arguments, **options)

    monkeypatch.setattr(torch.nn.functional, "grid_sample", watched)
    predictor_module._rotate(torch.rand(2, 8, 8, 3).permute(0, 3, 1, 2), 8, 0.1, 1, "bilinear")
    assert layouts == [True]
