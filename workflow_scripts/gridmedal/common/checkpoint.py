"""Save a trained model: named arrays and a JSON header in one safetensors file. Nothing is pickled."""

import json
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors.numpy import save as serialised

FILE = "model.safetensors"
FORMAT_VERSION = 2
CHECKS = "gridmedal.checks"
"""The array with what the model predicted for a fixed input."""

Arrays = dict[str, NDArray[Any]]


def save(folder: Path, task: str, header: dict[str, Any], arrays: Arrays) -> None:
    # One key only: safetensors writes several in a random order, and equal models should have equal bytes.
    text = json.dumps({"format_version": FORMAT_VERSION, "task": task, **header}, sort_keys=True)
    contiguous = {name: array.copy(order="C") for name, array in arrays.items()}
    (folder / FILE).write_bytes(serialised(contiguous, {"gridmedal": text}))
