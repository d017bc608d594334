"""Batches of features and targets on the training device."""

from pathlib import Path

import torch
from torch import Tensor

from gridmedal.common.device import sent
from gridmedal.cuties.data.shards import IMAGES_PER_SHARD, Shards

CARD_SHARE = 0.5
"""The data stays on a GPU if it needs less than this share of the free memory."""


class Batches:
    def __init__(self, folder: Path, device: torch.device, resident: bool | None = None) -> None:
        self._device = device
        self._shards = [Shards(folder, "features"), Shards(folder, "targets")]
        self._resident: list[Tensor] = []
        count = len(self._shards[0])
        if resident is None:
            size = count * sum(shards.take([0]).nbytes for shards in self._shards)
            resident = device.type == "cuda" and size < CARD_SHARE * torch.cuda.mem_get_info(device)[0]
        if resident:
            whole = [tensor.new_empty(count, *tensor.shape[1:]) for tensor in self.take(torch.arange(1))]
            for rows in torch.arange(count).split(IMAGES_PER_SHARD):
                whole[0][rows], whole[1][rows] = self.take(rows)
            self._resident = whole

    def take(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """Features, uint8 (n, 128, 128, 13), and targets, float16 (n, 128, 128)."""
        if self._resident:
            features, targets = (tensor[sent(rows, self._device)] for tensor in self._resident)
        else:
            features, targets = (torch.from_numpy(s.take(rows.tolist())).to(self._device) for s in self._shards)
        return features, targets
