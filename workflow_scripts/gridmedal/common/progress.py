"""Show how a long stage is getting on. This decides no result, so it is no part of any stage's identity."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], what: str, total: int, done: int = 0) -> Iterable[Item]:
    """Count `items` with the time left: live on a terminal, every 20 seconds in a log."""
    pause = 0.5 if sys.stderr.isatty() else 20
    return tqdm(items, what, total=total, initial=done, mininterval=pause, maxinterval=20, delay=2, smoothing=0.05)
