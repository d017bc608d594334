"""Check a recipe's net before any job starts."""

from typing import Any

import torch

from gridmedal.common import own_files
from gridmedal.common.signatures import checked_arguments
from gridmedal.cuties import channels
from gridmedal.cuties.recipe import SHIPPED_NETS, Net
from gridmedal.cuties.training.wrapped_net import Segmenter, builder
from gridmedal.errors import UserError


def checked(place: str, values: dict[str, Any], sides: list[int]) -> dict[str, Any]:
    """The `net` block with its arguments in their types. A user's net must also take an image of each side."""
    net = Net(**values)
    if net.kind in SHIPPED_NETS and (own := own_files.module_file(net.kind)):
        raise UserError(f"{place}: '{net.kind}' is one of our nets, and also {own}. Rename your file.")
    place = f"{place}, for {own_files.module_file(net.module)}"
    arguments = checked_arguments(builder(net), net.model_extra or {}, place, skip=1)
    values = {key: value for key, value in values.items() if key in Net.model_fields}
    values |= {key: value for key, value in arguments.items() if key not in Net.model_fields}
    model = Segmenter(Net(**values)).eval()
    if net.kind not in SHIPPED_NETS:
        with torch.no_grad():
            for side in sides:
                model(torch.zeros(2, side, side, len(channels.NAMES)))
    return values
