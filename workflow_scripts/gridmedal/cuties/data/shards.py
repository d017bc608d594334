"""Per-image arrays, stored many to a `.npy` file and read memory-mapped."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

IMAGES_PER_SHARD = 256


class ShardWriter:
    """The files are made at their full size, so that several processes can fill in their own rows."""

    def __init__(self, folder: Path, name: str, count: int, like: NDArray[Any]) -> None:
        self._like = like
        self._shards: list[tuple[Path, int]] = []
        for number, start in enumerate(range(0, count, IMAGES_PER_SHARD)):
            path, images = folder / f"{name}-{number:04d}.npy", min(IMAGES_PER_SHARD, count - start)
            header = np.lib.format.open_memmap(path, "w+", like.dtype, (images, *like.shape)).offset
            self._shards.append((path, header))

    def put(self, row: int, array: NDArray[Any]) -> None:
        assert (array.shape, array.dtype) == (self._like.shape, self._like.dtype), "all images must give alike arrays"
        path, header = self._shards[row // IMAGES_PER_SHARD]
        with path.open("r+b") as file:
            file.seek(header + row % IMAGES_PER_SHARD * array.nbytes)
            file.write(array.tobytes())


class Shards:
    def __init__(self, folder: Path, name: str) -> None:
        self._shards = [np.load(path, mmap_mode="r") for path in sorted(folder.glob(f"{name}-*.npy"))]

    def __len__(self) -> int:
        return sum(len(shard) for shard in self._shards)

    def __getitem__(self, row: int) -> NDArray[Any]:
        return np.asarray(self._shards[row // IMAGES_PER_SHARD][row % IMAGES_PER_SHARD])

    def take(self, rows: Iterable[int]) -> NDArray[Any]:
        return np.stack([self[row] for row in rows])
