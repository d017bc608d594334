"""Per-image arrays, stored many to a `.npy` file and read memory-mapped."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

IMAGES_PER_SHARD = 256


class ShardWriter:
    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name
        self._pending: list[NDArray[Any]] = []
        self._written = 0

    def add(self, array: NDArray[Any]) -> None:
        self._pending.append(array)
        if len(self._pending) == IMAGES_PER_SHARD:
            self.flush()

    def flush(self) -> None:
        if self._pending:
            np.save(self._folder / f"{self._name}-{self._written:04d}.npy", np.stack(self._pending))
            self._pending, self._written = [], self._written + 1


class Shards:
    def __init__(self, folder: Path, name: str) -> None:
        self._shards = [np.load(path, mmap_mode="r") for path in sorted(folder.glob(f"{name}-*.npy"))]

    def __len__(self) -> int:
        return sum(len(shard) for shard in self._shards)

    def __getitem__(self, row: int) -> NDArray[Any]:
        return np.asarray(self._shards[row // IMAGES_PER_SHARD][row % IMAGES_PER_SHARD])

    def take(self, rows: Iterable[int]) -> NDArray[Any]:
        return np.stack([self[row] for row in rows])
