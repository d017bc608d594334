"""Use the cores that the workflow granted to this stage."""

import multiprocessing
import os
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from itertools import chain, islice
from operator import length_hint
from typing import Any, TypeVar

from gridmedal.common.progress import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_BATCH = 8
"""Items go to a worker several at a time, since each hand-over interrupts a core."""

_work_of_this_process: list[Callable[[Any], Any]] = []


def cores() -> int:
    return int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1)


def _in_order(pool: Executor, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Hold only a few results in memory at a time."""
    with pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # A fork beside idle threads.
                pending.append(pool.submit(work, item))
            if len(pending) > 4 * cores():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def thread_map(work: Callable[[Item], Result], items: Iterable[Item], what: str, total: int = 0) -> Iterable[Result]:
    """Yield `work(item)` in order. Threads suit work that is mostly reading and decoding."""
    return progress(_in_order(ThreadPoolExecutor(cores()), work, items), what, total or length_hint(items))


def _start_worker(work: Callable[[Any], Any], parent: int) -> None:
    def end_with_the_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    _work_of_this_process.append(work)
    threading.Thread(target=end_with_the_parent, daemon=True).start()


def _do_work(batch: list[Any]) -> list[Any]:
    return [_work_of_this_process[-1](item) for item in batch]


def process_map(work: Callable[[Item], Result], items: Iterable[Item], what: str, total: int = 0) -> Iterable[Result]:
    """Do the same in forked processes, for work that would keep threads waiting for Python's interpreter lock."""
    if cores() == 1 or sys.platform != "linux":  # A Mac's system libraries do not survive a fork.
        return thread_map(work, items, what, total)
    pool = ProcessPoolExecutor(cores(), multiprocessing.get_context("fork"), _start_worker, (work, os.getpid()))
    total, remaining = total or length_hint(items), iter(items)
    size = max(1, min(MAX_BATCH, total // (8 * cores())))
    batches = iter(lambda: list(islice(remaining, size)), [])  # Take `size` items at a time, until none are left.
    return progress(chain.from_iterable(_in_order(pool, _do_work, batches)), what, total)
