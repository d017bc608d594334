"""The branches that only an accelerator takes, forced on the CPU."""

import contextlib
import functools
import random
import time
from types import SimpleNamespace

import pytest
import torch
from torch.optim import swa_utils

from gridmedal.common import device
from gridmedal.cuties.recipe import Training
from gridmedal.cuties.training import compiling, muon, step
from gridmedal.cuties.training.cuda_graphs import Replayed
from gridmedal.cuties.training.forecast import Forecast
from gridmedal.engine.config import load_config
from gridmedal.errors import UserError
from trainings import trained

CUDA = torch.device("cuda")


def losses_of_a_tiny_large(**changes):
    large = load_config().tasks["cuties"].recipes["large"].training_keys()
    large["net"] |= {"widths": [4, 8], "blocks": [1], "attention": 1, "deep_attention": 0}
    trainer = step.Trainer(Training(**large | {"mixed_precision": False} | changes), 10, torch.device("cpu"))
    features = torch.randint(256, (4, 128, 128, 13), dtype=torch.uint8)
    return [trainer.step(features, (features[..., 9] > 99).half(), 32).item() for _ in range(3)]


@pytest.mark.parametrize(("capability", "expected"), [((6, 0), False), ((7, 5), False), ((9, 0), True)])
def test_only_recent_cards_use_bfloat16(monkeypatch, capability, expected):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
    assert device.gains_from_bfloat16(CUDA) == expected


@pytest.mark.parametrize(
    ("where", "triton", "compiles"),
    [("cuda", True, True), ("cuda", False, False), ("mps", True, False), ("cpu", True, False)],
)
def test_the_hardware_decides_on_compiling_and_a_line_says_so(monkeypatch, capsys, where, triton, compiles):
    monkeypatch.setattr(compiling, "has_triton", lambda: triton)
    assert compiling.Compiler(True, torch.device(where)).in_use == compiles
    assert capsys.readouterr().err.count("Training without compiling") == (not compiles)


def test_a_compiled_step_has_whole_graphs_and_the_same_losses(monkeypatch, capsys):
    monkeypatch.setattr(compiling, "reason_not_to_compile", lambda _: None)
    # This backend traces both passes, but needs no C++ compiler.
    monkeypatch.setattr(torch, "compile", functools.partial(torch.compile, backend="aot_eager", fullgraph=True))
    assert losses_of_a_tiny_large(compiled=True) == pytest.approx(losses_of_a_tiny_large(), abs=1e-3)
    assert not capsys.readouterr().err


def test_training_goes_on_when_the_compiler_fails(monkeypatch, capsys):
    def broken(*_, **__):
        raise RuntimeError("Failed to find C compiler\nA long story")

    monkeypatch.setattr(compiling, "reason_not_to_compile", lambda _: None)
    monkeypatch.setattr(torch, "compile", lambda *_, **__: broken)
    assert losses_of_a_tiny_large(compiled=True) == losses_of_a_tiny_large()
    (line,) = capsys.readouterr().err.splitlines()
    assert "without compiling" in line and "Failed to find C compiler" in line


def test_muon_in_bfloat16_throughout_stays_close(monkeypatch):
    usual = losses_of_a_tiny_large(mixed_precision=True)
    monkeypatch.setattr(muon, "least_side_for_bfloat16", lambda _: 0)
    as_on_cuda = losses_of_a_tiny_large(mixed_precision=True)
    assert as_on_cuda != usual and as_on_cuda == pytest.approx(usual, abs=0.01)


def test_weights_are_averaged_where_torch_has_fused_kernels(shards, tmp_path, monkeypatch):
    usual = trained(tmp_path / "usual", shards, "best", sides=[32])
    monkeypatch.setattr(swa_utils, "_get_foreach_kernels_supported_devices", lambda: ["cpu"])
    assert trained(tmp_path / "as on cuda", shards, "best", sides=[32]) == usual


@pytest.mark.parametrize(("work", "recorded"), [(lambda x: x + 1, True), (lambda x: x * random.random(), False)])
def test_a_step_is_recorded_on_its_second_call_unless_it_draws(monkeypatch, work, recorded):
    events = []
    stand_ins = {
        "Stream": lambda where: SimpleNamespace(device=where),
        "CUDAGraph": lambda: SimpleNamespace(replay=lambda: events.append("replay")),
        "graph": lambda *_, **__: contextlib.nullcontext(events.append("capture")),
        "stream": contextlib.nullcontext,
        "synchronize": lambda _: None,
        "set_sync_debug_mode": lambda _: None,
    }
    for name, stand_in in stand_ins.items():
        monkeypatch.setattr(torch.cuda, name, stand_in)
    replayed = Replayed(lambda x: events.append("run") or [work(x)], CUDA)
    for _ in range(4):
        replayed(torch.ones(1))
    assert events == (["run", "run", "capture", "run", "replay", "replay"] if recorded else ["run"] * 4)


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB"),
        RuntimeError("MPS backend out of memory (MPS allocated: 9 GB)"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
    ],
)
def test_a_full_card_names_the_key_to_lower(shards, tmp_path, monkeypatch, error):
    def fail_in_a_capture(*_):
        try:
            raise error
        finally:
            raise RuntimeError("operation failed due to a previous error during capture")

    monkeypatch.setattr(step.Trainer, "step", fail_in_a_capture)
    with pytest.raises(UserError, match="Lower the recipe's `batch_size`"):
        trained(tmp_path, shards)


@pytest.mark.parametrize(("seconds_a_step", "said"), [(3, ["about 12.5 hours"]), (0.1, [])])
def test_a_training_of_hours_says_so_once_at_its_start(monkeypatch, capsys, seconds_a_step, said):
    forecast = Forecast([1] * 100 + [2] * 100, 50, "cpu")
    for number in range(70):
        monkeypatch.setattr(time, "monotonic", lambda number=number: 60 * (number > 0) + number * seconds_a_step)
        forecast.count_step(number // 50)
    lines = capsys.readouterr().err.splitlines()
    assert len(lines) == len(said) and all(words in line for words, line in zip(said, lines, strict=True))
