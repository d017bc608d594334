"""Run a step through `torch.compile` where the hardware allows, and without it everywhere else."""

import sys
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._triton import has_triton

from gridmedal.common.memory import is_out_of_memory


def reason_not_to_compile(device: torch.device) -> str | None:
    if device.type == "cpu":
        return "it does not pay on a CPU"
    if device.type != "cuda" or not has_triton():
        return "Triton is not installed, or cannot run on this GPU"
    return None


class Compiler:
    def __init__(self, wanted: bool, device: torch.device) -> None:
        self.in_use = wanted
        if wanted and (reason := reason_not_to_compile(device)):
            self._give_up(reason)

    def _give_up(self, reason: str) -> None:
        self.in_use = False
        print(f"  Training without compiling: {reason}.", file=sys.stderr)

    def compile(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Return a function that runs compiled for as long as the compiler is in use."""
        if not self.in_use:
            return function
        compiled = torch.compile(function, dynamic=False)
        return lambda *arguments, **keywords: (compiled if self.in_use else function)(*arguments, **keywords)

    def attempt(self, work: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        """Call `work`, and once more without compiling if it fails. A fault of the work's own then shows again.

        The work must hold both passes, since torch compiles the backward pass only when that first runs.
        """
        try:
            return work(*arguments, **keywords)
        except Exception as error:
            if not self.in_use or is_out_of_memory(error):
                raise
            first_line = str(error).strip().partition("\n")[0]
            self._give_up(f"torch.compile failed ({type(error).__name__}: {first_line:.200})")
        return work(*arguments, **keywords)
