"""Show how a long stage is getting on. This decides no result, so it is no part of any stage's identity."""

import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
SECONDS_BETWEEN_LINES = 10


def _in_lines(items: Iterable[Item], what: str, total: int) -> Iterator[Item]:
    start = shown = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - shown >= 3 * SECONDS_BETWEEN_LINES and done < total:
            shown = time.monotonic()
            left = timedelta(seconds=round((shown - start) / done * (total - done)))
            print(f"  {what} {done}/{total}  {left} left", file=sys.stderr)


def progress(items: Iterable[Item], what: str, total: int) -> Iterable[Item]:
    """Count `items` with the time left: a bar on a terminal, and elsewhere a line now and then."""
    if sys.stderr.isatty():
        return tqdm(items, f"  {what}", total, leave=False, mininterval=0.5, delay=3)
    return _in_lines(items, what, total)


class EpochLines:
    """A line with the latest epoch's figures and the time left, now and then."""

    def __init__(self, costs: Sequence[float], first: int, name: str) -> None:
        self._costs, self._first = costs, first
        self._start = self._shown = time.monotonic()
        if first:
            print(f"  resuming {name} after epoch {first}", file=sys.stderr)

    def show(self, done: int, figures: Mapping[str, float]) -> None:
        if time.monotonic() - self._shown >= SECONDS_BETWEEN_LINES:
            self._shown = time.monotonic()
            left = (self._shown - self._start) / sum(self._costs[self._first : done]) * sum(self._costs[done:])
            text = "  ".join(f"{name} {value:.4f}" for name, value in figures.items())
            print(f"  epoch {done}/{len(self._costs)}  {text}  {timedelta(seconds=round(left))} left", file=sys.stderr)
