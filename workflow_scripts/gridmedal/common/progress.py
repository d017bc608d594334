"""Show how a long stage is getting on. This decides no result, so it is no part of any stage's identity.

A terminal or a notebook gets one bar that updates. A log file gets a line now and then.
"""

import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

Item = TypeVar("Item")
VARIABLE = "GRIDMEDAL_PROGRESS"
"""Set where the output goes through a pipe, and from there to a terminal or a notebook."""
QUIET_SECONDS, SECONDS_BETWEEN_LINES, SECONDS_BETWEEN_UPDATES = 2, 15, 0.5
BAR_WIDTH, LINE_WIDTH = 20, 79

_meters: list["Meter"] = []


def can_show_a_bar() -> bool:
    return sys.stderr.isatty() or bool(os.environ.get(VARIABLE))


class Meter:
    """Progress through steps of known relative `costs`. Only the outermost meter shows, with that of its step."""

    def __init__(self, what: str, costs: Sequence[float], done: int = 0) -> None:
        self._what, self._costs, self._first, self.done = what, costs, done, done
        self._start = self._shown = time.monotonic()
        self._has_a_bar = False
        self.figures: Mapping[str, float] = {}

    def share_done(self, of_this_step: float = 0, since: int = 0) -> float:
        present = self._costs[self.done] * of_this_step if self.done < len(self._costs) else 0
        return (sum(self._costs[since : self.done]) + present) / (sum(self._costs[since:]) or 1)

    def show(self, of_this_step: float) -> None:
        now, as_a_bar = time.monotonic(), can_show_a_bar()
        pause = SECONDS_BETWEEN_UPDATES if as_a_bar else SECONDS_BETWEEN_LINES
        if now - self._shown < pause or now - self._start < QUIET_SECONDS:
            return
        self._shown, share = now, self.share_done(of_this_step, since=self._first)
        left = timedelta(seconds=round((now - self._start) * (1 - share) / share)) if share else "?"
        figures = "".join(f"  {name} {value:.4f}" for name, value in self.figures.items())
        count = f"{self._what} {self.done}/{len(self._costs)}"
        if as_a_bar:
            self._has_a_bar, filled = True, round(BAR_WIDTH * self.share_done(of_this_step))
            line = f"  [{'#' * filled:{BAR_WIDTH}}] {count}  {left} left{figures}"
            print(f"\r{line:{LINE_WIDTH}.{LINE_WIDTH}}", end="", file=sys.stderr, flush=True)
        else:
            print(f"  {count}{figures}  {left} left", file=sys.stderr)

    def step(self) -> None:
        self.done += 1
        outermost = _meters[0]
        if time.monotonic() - outermost._shown >= SECONDS_BETWEEN_UPDATES:
            outermost.show(_meters[1].share_done() if _meters[1:] else 0)


@contextmanager
def metering(what: str, costs: Sequence[float], done: int = 0) -> Iterator[Meter]:
    meter = Meter(what, costs, done)
    _meters.append(meter)
    try:
        yield meter
    finally:
        _meters.remove(meter)
        if meter._has_a_bar:
            print(f"\r{'':{LINE_WIDTH}}\r", end="", file=sys.stderr, flush=True)


def progress(items: Iterable[Item], what: str, total: int) -> Iterable[Item]:
    """Count `items`, with the time left."""
    if total == 1:  # Whatever it holds can show more.
        yield from items
        return
    with metering(what, [1] * total) as meter:
        for item in items:
            yield item
            meter.step()
