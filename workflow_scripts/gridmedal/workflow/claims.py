"""A running workflow claims its results, so that another one does not withdraw them before it has ended."""

import os
import socket
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from gridmedal.common import atomic


def _file_of(results: Path, process: int) -> Path:
    """The start time tells the process from a later one with the same number."""
    started = psutil.Process(process).create_time()
    return results / "logs" / "running" / f"{socket.gethostname()}-{started:.0f}-{process}"


def claim(results: Path, names: Iterable[str]) -> None:
    atomic.write(_file_of(results, os.getpid()), " ".join(names).encode(), durable=False)


def release(results: Path) -> None:
    _file_of(results, os.getpid()).unlink(missing_ok=True)


def of_other_workflows(results: Path) -> set[str]:
    """Name the results that a living process on this machine has claimed."""
    names: set[str] = set()
    for file in results.glob("logs/running/[!.]*"):
        with suppress(psutil.Error, OSError, ValueError):
            process = int(file.name.rpartition("-")[2])
            is_alive = file == _file_of(results, process) and psutil.Process(process).status() != psutil.STATUS_ZOMBIE
            if is_alive and process != os.getpid():
                names.update(file.read_text().split())
    return names
