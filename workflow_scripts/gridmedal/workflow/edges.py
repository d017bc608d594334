"""Give Snakemake inputs that make it run a job exactly when the cache says so.

Snakemake goes by time stamps, and the cache by content. These functions translate the one into the other.
"""

import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from snakemake.io import ancient

from gridmedal.cache import memo
from gridmedal.cache.job import Job
from gridmedal.common import atomic
from gridmedal.common.digests import digest

_fresh_markers: list[Path] = []


def _time_of(path: Path) -> float:
    return path.lstat().st_mtime if os.path.lexists(path) else 0


def rerun_marker(outputs: Sequence[Path], needed: bool) -> list[str]:
    """Return an input that is newer than `outputs`, if they exist and still have to be made again."""
    # Each has a folder of its own: Snakemake lists a folder only once, and would miss a marker that came later.
    marker = memo.FOLDER / "again" / digest(str(outputs[0])) / "marker"
    newest_output = max(map(_time_of, outputs))
    if needed and newest_output and marker not in _fresh_markers:
        atomic.write(marker, str(time.time_ns()).encode(), durable=False)  # Snakemake ignores the same bytes.
        moment = max(time.time(), newest_output + 0.001)
        os.utime(marker, (moment, moment))
        _fresh_markers.append(marker)
    if not marker.exists():
        return []
    # A marker stays an input once it exists, or Snakemake would take its going for a change.
    return [str(marker) if needed else ancient(str(marker))]


def date_markers_back() -> None:
    """Call this once the jobs are chosen. Snakemake refuses an output that is older than an input."""
    for marker in _fresh_markers:
        if _time_of(marker) > time.time():
            os.utime(marker)


def stamps_of(makers: Iterable[Job], output: Path, done: bool) -> list[str]:
    """Return the stamps of the jobs that `output` comes from.

    A finished job keeps only its finished inputs, so Snakemake does not rebuild what `clean` removed. Those with a
    newer time stamp are marked `ancient`. For an unfinished job none is, because Snakemake skips all that lies below
    an `ancient` input that it rebuilds.
    """
    if not done:
        return [str(maker.stamp) for maker in makers]
    stamps = [maker.stamp for maker in makers if maker.done]
    return [ancient(str(stamp)) if _time_of(stamp) > _time_of(output) else str(stamp) for stamp in stamps]
