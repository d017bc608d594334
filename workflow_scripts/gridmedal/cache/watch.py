"""Watch a running stage: its time, its peak memory, and whether Snakemake is still there."""

import json
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from gridmedal.common import atomic

PAUSE, COUNT_WORKERS_EVERY, SAVE_EVERY = 0.05, 2, 5


def _memory_of_workers(process: psutil.Process) -> int:
    """Count what each has to itself. A fork shares the rest with its parent."""
    with suppress(psutil.Error):
        return sum(worker.memory_full_info().uss for worker in process.children(recursive=True))
    return 0


class Watch:
    def __init__(self, tally: Path, parent: int) -> None:
        """`tally` carries the time of interrupted attempts over to the one that resumes them."""
        self._tally, self._parent = tally, parent
        self._start = time.monotonic() - (json.loads(tally.read_bytes()) if tally.exists() else 0)
        self._stop = threading.Event()
        self.peak_bytes = 0
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def seconds(self) -> float:
        return round(time.monotonic() - self._start, 2)

    def stop(self) -> None:
        self._stop.set()
        self._thread.join()

    def _watch(self) -> None:
        process, of_workers = psutil.Process(), 0
        saved = counted = time.monotonic()
        while True:
            if os.getppid() != self._parent:
                os._exit(1)  # Snakemake was killed. An orphan would hold the cores and the lock.
            if time.monotonic() - counted > COUNT_WORKERS_EVERY:
                counted, of_workers = time.monotonic(), _memory_of_workers(process)
            memory = process.memory_info()
            # Mapped files do not count.
            self.peak_bytes = max(self.peak_bytes, memory.rss - getattr(memory, "shared", 0) + of_workers)
            if time.monotonic() - saved > SAVE_EVERY and self._tally.parent.exists():
                saved = time.monotonic()
                with suppress(OSError):
                    atomic.write(self._tally, json.dumps(self.seconds()).encode())
            if self._stop.wait(PAUSE):
                return
