"""Run epochs so that an interrupted training carries on to the same weights."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

import torch

from gridmedal.atomic import replacing
from gridmedal.errors import UserError

Row = dict[str, float]


class Stateful(Protocol):
    def state_dict(self) -> dict[str, Any]: ...
    def load_state_dict(self, state: dict[str, Any], /) -> Any: ...


def require_finite(loss: float) -> None:
    if not math.isfinite(loss):
        raise UserError(f"Training diverged: the loss is {loss}. Lower the recipe's learning rate.")


class Epochs:
    """Saves `parts` to `resume` after each epoch, and starts from there if the file exists.

    The file lies in a folder named by the stage's identity, so other code, settings or data never meet it.
    """

    def __init__(self, resume: Path, parts: Sequence[Stateful], seed: int) -> None:
        self._resume, self._parts, self._seed = resume, parts, seed
        self.history: list[Row] = []
        if resume.exists():
            saved = torch.load(resume, map_location="cpu", weights_only=True)
            for part, state in zip(parts, saved["parts"], strict=True):
                part.load_state_dict(state)
            self.history = saved["history"]
            print(f"resuming {resume.stem} after epoch {len(self.history)}", flush=True)

    def run(self, count: int, epoch: Callable[[int], Row], quiet: bool = False) -> list[Row]:
        """Call `epoch(index)`, which returns its `loss` and any other figures, until `count` are done."""
        first, start, shown = len(self.history), time.monotonic(), -math.inf
        for index in range(first, count):
            torch.manual_seed(self._seed * 100_003 + index)  # so there is no random state to save
            row = epoch(index)
            require_finite(row["loss"])
            self.history.append({"epoch": index + 1, **row})
            with replacing(self._resume) as file:
                torch.save({"parts": [part.state_dict() for part in self._parts], "history": self.history}, file)
            spent = time.monotonic() - start
            if not quiet and (spent - shown > 3 or index + 1 == count):
                shown, left = spent, spent / (index + 1 - first) * (count - index - 1)
                figures = "  ".join(f"{name} {value:.4f}" for name, value in row.items())
                print(f"epoch {index + 1}/{count}  {figures}  {left // 60:.0f}:{left % 60 // 1:02.0f} left", flush=True)
        return self.history
