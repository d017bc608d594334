"""Time a function, or a run of the workflow."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least of `repeats` timings."""
    timings = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        timings.append(time.perf_counter() - start)
    return min(timings)


def workflow(arguments: Sequence[str], **config: Any) -> float:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(config, file, default=str)
        file.flush()
        command = [sys.executable, "-m", "snakemake", *arguments, "--configfile", file.name, "--quiet", "all"]
        return seconds(lambda: subprocess.run(command, check=True))


def records(published_record: Path) -> dict[str, Any]:
    """Of all stages behind a result."""
    return dict(json.loads(published_record.read_bytes())["records"])


def peak(published_record: Path) -> str:
    """The stage with the highest peak memory, among all behind a result."""
    record = max(records(published_record).values(), key=lambda stage: stage["peak_mb"])
    return f"peak {record['peak_mb']} MB in {record['name'].partition('/')[0]}"
