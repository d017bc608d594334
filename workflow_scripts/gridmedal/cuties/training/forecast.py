"""Warn at the start of a training that will take hours."""

import sys
import time
from collections.abc import Sequence


class Forecast:
    """Time a training's first steps, and say so if the whole will take over an hour."""

    WARM_UP_STEPS = 2
    """These compile and record, and are not timed."""
    SECONDS_TIMED = 5

    def __init__(self, costs: Sequence[float], steps_an_epoch: int, device: str) -> None:
        """`costs` are the epochs' relative times."""
        self._costs, self._steps_an_epoch, self._device = costs, steps_an_epoch, device
        self._steps, self._cost, self._start, self._decided = 0, 0.0, 0.0, False

    def count_step(self, epoch: int) -> None:
        self._steps += 1
        if self._steps <= self.WARM_UP_STEPS:
            self._start = time.monotonic()
            return
        self._cost += self._costs[epoch] / self._steps_an_epoch
        seconds = time.monotonic() - self._start
        if self._decided or seconds < self.SECONDS_TIMED:
            return
        self._decided = True
        hours = seconds / self._cost * sum(self._costs[epoch:]) / 3600
        if hours >= 1:
            print(
                f"  This training will take about {hours:.1f} hours on this {self._device.upper()} device. "
                "For less, stop it with Ctrl-C, and lower `epochs` or choose a smaller recipe.",
                file=sys.stderr,
            )
