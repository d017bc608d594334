"""Run epochs so that an interrupted training carries on to the same weights."""

import math
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

import torch

from gridmedal.common.atomic import replacing
from gridmedal.common.progress import metering
from gridmedal.common.seeding import seed_everything
from gridmedal.errors import UserError

Row = dict[str, float]
SECONDS_BETWEEN_SAVES = 10
"""On a GPU, an epoch can take less time than saving it."""


class Stateful(Protocol):
    def state_dict(self) -> dict[str, Any]: ...
    def load_state_dict(self, state: dict[str, Any], /) -> Any: ...


def require_finite(loss: float) -> None:
    if not math.isfinite(loss):
        raise UserError(f"Training diverged: the loss is {loss}. Lower the recipe's learning rate.")


class Epochs:
    """Saves `parts` to `resume` between epochs, and starts from there if the file exists.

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

    def _save(self) -> None:
        with replacing(self._resume) as file:
            torch.save({"parts": [part.state_dict() for part in self._parts], "history": self.history}, file)

    def run(self, costs: Sequence[float], epoch: Callable[[int], Row]) -> list[Row]:
        """Call `epoch(index)`, which returns its `loss` and other figures. `costs` are the epochs' relative times."""
        first, next_save = len(self.history), time.monotonic()
        if first:
            print(f"  resuming {self._resume.stem} after epoch {first}", file=sys.stderr)
        with metering("epoch", costs, first) as meter:
            for index in range(first, len(costs)):
                seed_everything(self._seed * 100_003 + index)  # so there is no random state to save
                row = epoch(index)
                require_finite(row["loss"])
                self.history.append({"epoch": index + 1, **row})
                if index + 1 == len(costs) or time.monotonic() >= next_save:
                    self._save()
                    next_save = time.monotonic() + SECONDS_BETWEEN_SAVES
                meter.figures = row
                meter.step()
        return self.history
