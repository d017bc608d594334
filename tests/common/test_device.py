import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from gridmedal.common import device
from gridmedal.cuties.recipe import Net
from gridmedal.cuties.training.wrapped_net import Segmenter
from gridmedal.errors import UserError


@pytest.fixture
def stand_in(monkeypatch):
    """An MPS that computes on the CPU, with the gradient behind batch norm times a factor."""
    real = device._step

    def plug_in(factor, wanted="auto"):
        def step(net, images, where):
            results = real(net, images, torch.device("cpu"))
            return [results[0], results[1] * (factor if where.type == "mps" else 1), *results[2:]]

        monkeypatch.setattr(device, "_step", step)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
        monkeypatch.setenv("GRIDMEDAL_DEVICE", wanted)
        device._picked.cache_clear()

    yield plug_in
    device._picked.cache_clear()


def test_an_accelerator_that_agrees_is_used_and_draws_no_random_numbers(stand_in):
    stand_in(1.001)
    state = torch.get_rng_state()
    assert device.pick_device().type == "mps" and torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize("factor", [0, 1.3, float("nan")])
def test_one_that_computes_wrongly_is_not(stand_in, capsys, factor):
    stand_in(factor)
    assert device.pick_device().type == "cpu"
    assert "Using the CPU, because mps computed a trial training step differently" in capsys.readouterr().err
    stand_in(factor, "mps")
    with pytest.raises(UserError, match="'mps' computed a trial training step differently"):
        device.pick_device()


def test_mps_gets_the_default_layout(monkeypatch):
    as_on_mps = device.layout(torch.device("mps"))
    monkeypatch.setattr("gridmedal.cuties.training.wrapped_net.layout", lambda _: as_on_mps)
    net, seen = Segmenter(Net(kind="lean", widths=[4, 8], attention=1)).on(torch.device("cpu")), []

    class Watching(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, arguments=(), keywords=None):
            if "batch_norm" in str(operation):
                seen.extend(given.is_contiguous() for given in arguments if isinstance(given, torch.Tensor))
            return operation(*arguments, **(keywords or {}))

    with Watching():
        net(torch.zeros(2, 32, 32, 13)).sum().backward()
    assert len(seen) > 50 and all(seen)
