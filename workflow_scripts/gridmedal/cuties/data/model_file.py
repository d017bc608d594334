"""Open a Cuties model, and make sure that this code still computes what it was trained with."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from gridmedal.common import stored_model
from gridmedal.common.checkpoint import CHECKS, Arrays
from gridmedal.cuties.recipe import Net
from gridmedal.cuties.training.wrapped_net import Segmenter

VERSION_1_LOGITS = {
    "lean": [0.36007, 1.42311, 1.4576, 0.85229, 0.94184, -0.37461, -0.73596, 0.96674, -0.8986],
    "unet": [-0.92567, -3.92643, -2.90944, -3.03837, -1.49743, -12.14496, -6.93082, 0.76551, -4.95596],
}
"""A file of version 1 does not hold what it predicted. This is what `sample_logits` gave with the code of its time."""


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
        stored_model.require_same(sample_logits(kind), np.array(VERSION_1_LOGITS.get(kind, [])), path)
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
