import contextlib
import copy

import pytest
import torch
from torch import nn

from gridmedal.cuties import channels
from gridmedal.cuties.loss import segmentation_loss
from gridmedal.cuties.recipe import Net, Training
from gridmedal.cuties.training.lanes import Lanes
from gridmedal.cuties.training.step import Trainer
from gridmedal.cuties.training.wrapped_net import Segmenter
from gridmedal.engine.config import load_config


@pytest.fixture
def threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


def squared_error(model, x, y):
    return (model(x) - y).square().mean()


def stepped(images=6, widths=(4, 8), **changes):
    """The losses of three steps of a tiny `best`, and its state after them."""
    net = {"kind": "lean", "widths": widths, "attention": 1}
    training = Training(
        **load_config().tasks["cuties"].recipes["best"].training_keys()
        | {"net": net, "mixed_precision": False}
        | changes
    )
    trainer = Trainer(training, 10, torch.device("cpu"))
    features = torch.randint(256, (images, 128, 128, 13), dtype=torch.uint8)
    losses = [trainer.step(features, (features[..., 9] > 99).half(), 32).item() for _ in range(3)]
    return losses, trainer.model.state_dict()


@pytest.mark.parametrize("images", [1, 3, 7, 12])
def test_lanes_add_up_to_the_gradient_of_the_whole_batch(threads, images):
    threads(2)
    torch.manual_seed(0)
    model, x, y = nn.Linear(5, 2), torch.randn(images, 5), torch.randn(images, 2)
    whole = copy.deepcopy(model)
    squared_error(whole, x, y).backward()
    expected = [squared_error(whole, x, y), whole.weight.grad, whole.bias.grad]
    torch.testing.assert_close(Lanes(model, squared_error, 3).gradients(x, y), expected)


def test_lanes_side_by_side_train_the_same_model_as_lanes_in_turn(threads):
    _, in_turn = stepped()
    threads(2)
    torch.testing.assert_close(stepped()[1], in_turn, atol=1e-4, rtol=0)


def test_no_lane_is_left_with_one_image_to_normalise():
    assert stepped(3, (4,) * 5)[0] == stepped(3, (4,) * 5, lanes=1)[0]


def test_mixed_precision_stays_close_and_keeps_float32_weights():
    exact, (losses, state) = stepped()[0], stepped(mixed_precision=True)
    assert losses != exact and losses == pytest.approx(exact, abs=0.02)
    assert {tensor.dtype for tensor in state.values() if tensor.is_floating_point()} == {torch.float32}


@pytest.mark.parametrize(
    ("recipe", "has_instructions", "expected"),
    [("fast", True, torch.bfloat16), ("fast", False, torch.float32), ("reference", True, torch.float32)],
)
def test_the_processor_chooses_the_precision(monkeypatch, recipe, has_instructions, expected):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: has_instructions)
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    assert Trainer(load_config().tasks["cuties"].recipes[recipe], 10, torch.device("cpu")).precision == expected


@pytest.mark.parametrize("recipe", ["best", "reference", "large"])
def test_a_step_stays_on_its_device(monkeypatch, recipe):
    # Like a GPU, the meta device refuses operands from the CPU. It has no values to wait for, either.
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: contextlib.nullcontext())
    meta = torch.device("meta")
    trainer = Trainer(load_config().tasks["cuties"].recipes[recipe], 10, meta)
    features = torch.empty(2, 128, 128, 13, dtype=torch.uint8, device=meta)
    assert trainer.step(features, features[..., 0].half(), 64).device == meta


def test_the_outline_term_charges_only_for_mistakes_near_the_outline():
    features, targets = torch.full((1, 64, 64, 13), 255.0), torch.zeros(1, 64, 64)
    targets[..., 32:] = 1

    def charge(column):
        logits = 40 * targets - 20
        logits[0, 30, column] *= -1
        return (segmentation_loss(logits, features, targets, 1) - segmentation_loss(logits, features, targets)).item()

    assert [charge(31), charge(32)] == pytest.approx([20 / (8 * 64)] * 2, abs=1e-5)
    assert [charge(0), charge(27), charge(63)] == pytest.approx([0] * 3, abs=1e-5)


def test_the_glyph_gain_scales_every_channel_but_the_colours():
    plain, weak = (Segmenter(Net(kind="lean", widths=(4, 8), glyph_gain=gain)).eval() for gain in (1, 0.25))
    weak.load_state_dict(plain.state_dict())
    features = 255 * torch.rand(1, 32, 32, 13)
    weakened = features / 4
    weakened[..., channels.COLOUR] = features[..., channels.COLOUR]
    assert torch.allclose(weak(features), plain(weakened), atol=1e-6)
