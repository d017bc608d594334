"""Terminal Cuties: what lanes, CUDA graphs, mixed precision and compilation do to a training step."""

import time
from collections.abc import Iterator

import torch

from gridmedal.common.device import pick_device
from gridmedal.cuties import channels
from gridmedal.cuties.geometry import CELLS
from gridmedal.cuties.recipe import Training
from gridmedal.cuties.training.step import Trainer
from gridmedal.project import load_config

PLAIN = {"lanes": 1, "mixed_precision": False, "compiled": False, "cuda_graphs": False}
CUDA_VARIANTS: list[dict[str, int]] = [
    {"mixed_precision": True},
    {"cuda_graphs": True},
    {"cuda_graphs": True, "mixed_precision": True},
    {"cuda_graphs": True, "mixed_precision": True, "compiled": True},
]
OTHER_VARIANTS: list[dict[str, int]] = [{"lanes": 2}, {"mixed_precision": True}, {"compiled": True}]
ROUNDS = 3


class TimedTrainer:
    def __init__(self, training: Training, device: torch.device) -> None:
        self._trainer, self._side = Trainer(training, 10**6, device), training.sides[-1]
        shape = (training.batch_size, CELLS, CELLS, len(channels.NAMES))
        self._features = torch.randint(256, shape, dtype=torch.uint8, device=device)
        self._targets = (self._features[..., 0] > 127).half()
        self.first = self.seconds_a_step(1)

    def seconds_a_step(self, steps: int) -> float:
        start = time.perf_counter()
        with self._trainer.lanes.sharing_the_cores():
            for _ in range(steps):
                loss = self._trainer.step(self._features, self._targets, self._side)
        loss.item()  # Waits for a GPU.
        return (time.perf_counter() - start) / steps


def step(config: dict[str, str]) -> Iterator[str]:
    """Each variant takes turns with the plain step, so that a drift in the machine's speed meets both."""
    settings, device = load_config(**config), pick_device()
    recipe = settings.cuties_recipes[settings.cuties_recipe]
    variants, steps = (CUDA_VARIANTS, 30) if device.type == "cuda" else (OTHER_VARIANTS, 5)
    plain = TimedTrainer(recipe.model_copy(update=PLAIN), device)
    for change in variants:
        changed = TimedTrainer(recipe.model_copy(update=PLAIN | change), device)
        rounds = [[trainer.seconds_a_step(steps) for trainer in (plain, changed)] for _ in range(ROUNDS)]
        before, after = map(min, zip(*rounds, strict=True))
        yield (
            f"{settings.cuties_recipe} on {device}, {change}: {after / before:.2f}× the plain step's "
            f"{1000 * before:.1f} ms; the first step took {changed.first:.0f} s"
        )
