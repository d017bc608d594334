"""Time Cuties training steps on random data. As a script, it times a few for each line that it is given."""

import json
import sys
import time

import torch

from gridmedal.common.device import pick_device
from gridmedal.cuties import channels
from gridmedal.cuties.geometry import CELLS
from gridmedal.cuties.recipe import Training
from gridmedal.cuties.training.step import Trainer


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


if __name__ == "__main__":
    trainer = TimedTrainer(Training(**json.loads(sys.argv[1])), pick_device())
    for _ in sys.stdin:
        print(trainer.seconds_a_step(3), flush=True)
