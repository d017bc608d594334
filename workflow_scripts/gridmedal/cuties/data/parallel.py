"""Use the threads that the workflow granted to this stage."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from operator import length_hint
from typing import TypeVar

from gridmedal.common.progress import progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def threads() -> int:
    return int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1)


def thread_map(work: Callable[[Item], Result], items: Iterable[Item], what: str, total: int = 0) -> Iterable[Result]:
    """Yield `work(item)` in order, holding only a few results in memory at a time."""

    def results() -> Iterator[Result]:
        with ThreadPoolExecutor(threads()) as pool:
            pending: deque[Future[Result]] = deque()
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > 4 * threads():
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    return progress(results(), what, total or length_hint(items))
