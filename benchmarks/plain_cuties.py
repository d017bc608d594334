"""The features, target and counts in plain numpy, as defined: the baseline, and the tests' oracle."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

EDGES = (0, 3, 7, 10)
Pair = tuple[NDArray[Any], NDArray[Any]]


def decoded(image: bytes, mask: bytes) -> Pair:
    return np.asarray(Image.open(io.BytesIO(image))), np.asarray(Image.open(io.BytesIO(mask)))


def arrays(image: NDArray[Any], mask: NDArray[Any]) -> dict[str, NDArray[Any]]:
    cells = image.reshape(128, 10, 128, 10, 3)
    ink, pet = cells.max(axis=4) > 0, mask.reshape(128, 10, 128, 10) > 0
    total = ink.sum(axis=(1, 3))
    features = np.zeros((128, 128, 13))
    for row in range(3):
        for column in range(3):
            block = ink[:, EDGES[row] : EDGES[row + 1], :, EDGES[column] : EDGES[column + 1]]
            features[..., 3 * row + column] = block.sum(axis=(1, 3)) * 255 / (block.shape[1] * block.shape[3])
    features[..., 9:12] = (cells * ink[..., None]).sum(axis=(1, 3)) / np.maximum(total, 1)[..., None]
    features[..., 12] = total * 255 / 100
    inside = (ink & pet).sum(axis=(1, 3))
    return {
        "features": features.astype(np.uint8),
        "counts": np.stack([total, inside, pet.sum(axis=(1, 3))], axis=-1).astype(np.uint8),
        "targets": (inside / np.maximum(total, 1)).astype(np.float16),
    }
