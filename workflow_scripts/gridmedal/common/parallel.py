"""Use the threads that the workflow granted to this stage."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from gridmedal.common.progress import progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def threads() -> int:
    return int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1)


def thread_map(work: Callable[[Item], Result], items: Sequence[Item], what: str) -> Iterable[Result]:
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

    return progress(results(), what, len(items))
