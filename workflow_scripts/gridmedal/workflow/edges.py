"""Give Snakemake inputs that make it run a job exactly when the cache says so."""

import os
import time
from collections.abc import Iterable
from pathlib import Path

from snakemake.io import ancient

from gridmedal.cache import memo
from gridmedal.cache.job import Job
from gridmedal.common import atomic
from gridmedal.common.digests import digest

_raised: list[Path] = []


def _time(path: Path) -> float:
    return path.lstat().st_mtime if os.path.lexists(path) else 0


def again(outputs: Iterable[Path], needed: bool) -> list[str]:
    """An input that is newer than `outputs` if they have to be made again, though they exist."""
    outputs = list(outputs)
    # In a folder of its own: Snakemake lists a folder only once, and would miss a marker that came later.
    marker = memo.FOLDER / "again" / digest(str(outputs[0])) / "marker"
    if needed and (newest := max(map(_time, outputs))) and marker not in _raised:
        atomic.write(marker, str(time.time_ns()).encode(), durable=False)  # Snakemake ignores the same bytes.
        os.utime(marker, (moment := max(time.time(), newest + 0.001), moment))
        _raised.append(marker)
    # It stays an input, or Snakemake's own triggers would take its going for a change.
    return [str(marker) if needed else ancient(str(marker))] if marker.exists() else []


def lower_markers() -> None:
    """Once the jobs are chosen. Snakemake refuses an output that is older than an input."""
    for marker in _raised:
        if _time(marker) > time.time():
            os.utime(marker)


def toward(makers: Iterable[Job], output: Path, done: bool) -> list[str]:
    """Work that is done waits for no check, and for no input that `clean` has removed. Time stamps do not undo it.

    Otherwise edges are plain: Snakemake skips all that lies below an `ancient` input that it rebuilds.
    """
    if not done:
        return [str(maker.stamp) for maker in makers]
    stamps = (maker.stamp for maker in makers if maker.done)
    return [ancient(str(stamp)) if _time(stamp) > _time(output) else str(stamp) for stamp in stamps]
