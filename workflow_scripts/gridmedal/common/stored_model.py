"""Open a saved model of any format version."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from gridmedal.common.checkpoint import FILE, FORMAT_VERSION, Arrays
from gridmedal.errors import UserError

TOLERANCE = 1e-3
"""Of the largest value. Other processors and library versions round differently, but by far less."""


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


def other_code(path: Path, how: str = "predicts otherwise than when it was trained") -> UserError:
    return UserError(f"With this code, {path} {how}. Train it again, or undo the change to the model's code.")


def require_same(found: NDArray[Any], expected: NDArray[Any], path: Path) -> None:
    """Compare what a model predicts for the fixed input with what it predicted when it was trained."""
    if found.shape != expected.shape or not np.abs(found - expected).max() <= TOLERANCE * np.abs(expected).max():
        raise other_code(path)
