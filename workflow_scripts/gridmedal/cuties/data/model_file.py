"""Open a Cuties model, and make sure that this code still computes what it was trained with."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from gridmedal.common import stored_model
from gridmedal.common.checkpoint import CHECKS, Arrays
from gridmedal.cuties.data import version_1
from gridmedal.cuties.recipe import Net
from gridmedal.cuties.training.wrapped_net import Segmenter


def sample_logits(kind: str) -> Any:
    """Of a small net of that kind, whose weights follow from their names."""
    with torch.random.fork_rng(devices=[]):
        net = Segmenter(Net.model_validate({"kind": kind, "widths": [4, 8], "attention": 1}))
    for name, tensor in net.named_parameters():
        drawn = np.random.RandomState(list(name.encode())).normal(0, 0.6, tuple(tensor.shape))
        tensor.data = torch.from_numpy(drawn).float()
    return net.on_the_fixed_input(32)[3::11, 5::11].ravel()


def read(path: Path) -> tuple[dict[str, Any], Arrays]:
    """Arrays are named MEMBER/WEIGHT. `CHECKS` has each member's logits for the fixed input."""
    header, arrays = stored_model.load(path, "cuties")
    if header["format_version"] == 1:
        kind = header["training"]["net"]["kind"]
        stored_model.require_same(sample_logits(kind), np.array(version_1.SAMPLE_LOGITS.get(kind, [])), path)
        return header, {f"0/{name}": array for name, array in arrays.items()}
    return header, arrays


def nets(path: Path, header: dict[str, Any], arrays: Arrays) -> list[Segmenter]:
    found = []
    for member in range(len(arrays.get(CHECKS, [None]))):
        weights = {name.partition("/")[2]: a for name, a in arrays.items() if name.startswith(f"{member}/")}
        try:
            net = Segmenter(Net(**header["training"]["net"])).eval()
            net.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
        except (RuntimeError, TypeError):
            raise stored_model.other_code(path, "does not fit its net") from None
        if CHECKS in arrays:
            expected = arrays[CHECKS][member]
            stored_model.require_same(net.on(torch.device("cpu")).on_the_fixed_input(len(expected)), expected, path)
        found.append(net)
    return found
