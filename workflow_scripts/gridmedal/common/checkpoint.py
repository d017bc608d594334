"""A trained model on disk: named arrays and a JSON header in one safetensors file. Nothing is pickled."""

import json
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save as serialised

from gridmedal.errors import UserError

FILE = "model.safetensors"
FORMAT_VERSION = 1

Arrays = dict[str, NDArray[Any]]


def save(folder: Path, task: str, header: dict[str, Any], arrays: Arrays) -> None:
    # One key only: safetensors writes several in a random order, and equal models should have equal bytes.
    text = json.dumps({"format_version": FORMAT_VERSION, "task": task, **header}, sort_keys=True)
    contiguous = {name: array.copy(order="C") for name, array in arrays.items()}
    (folder / FILE).write_bytes(serialised(contiguous, {"gridmedal": text}))


def load(path: Path, task: str) -> tuple[dict[str, Any], Arrays]:
    """Read a checkpoint, given the file or its folder."""
    path = path / FILE if path.is_dir() else path
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})["gridmedal"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, KeyError, ValueError) as error:
        raise UserError(f"{path} cannot be read as a gridmedal model ({error}). Give a {FILE} file.") from None
    if header["format_version"] > FORMAT_VERSION:
        raise UserError(f"{path} has format version {header['format_version']}. Upgrade gridmedal to read it.")
    if header["task"] != task:
        raise UserError(f"{path} is a {header['task']} model. Give a {task} model.")
    return header, arrays
