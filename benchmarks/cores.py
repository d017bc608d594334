"""How well the stages use two cores."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.oxford_part import WholeOxford
from gridmedal.cuties.data import oxford

IMAGES, ROUNDS = 1200, 3
STAGE = """
import resource, sys, time
from pathlib import Path
from gridmedal.cuties.stages import features, replica

folder, start, own = Path(sys.argv[2]), time.perf_counter(), time.process_time()
replica.run(folder, folder) if sys.argv[1] == "replica" else features.run(folder, folder / "cuties.zip", "train")
print([time.perf_counter() - start, time.process_time() - own, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])])
"""


def _side_by_side(stage: str, folders: Sequence[Path], threads: int) -> list[list[float]]:
    """Give each process's wall time, its own processor time, and that of its workers."""
    environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
    commands = [[sys.executable, "-c", STAGE, stage, str(folder)] for folder in folders]
    processes = [subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) for command in commands]
    return [json.loads(process.communicate()[0].splitlines()[-1]) for process in processes]


def two_cores(config: dict[str, str]) -> Iterator[str]:
    """The workers share no interpreter lock, so the serial work is at most what the stage's own process does."""
    if not oxford.find_root(Path(config["cuties_data"])):
        yield "two_cores needs CUTIES=path/to/oxford"
        return
    source = WholeOxford(Path(config["cuties_data"]))
    names = source.names["train"][:IMAGES]
    with tempfile.TemporaryDirectory() as scratch:
        parts = {"whole": names, "even": names[::2], "odd": names[1::2]}
        whole, *halves = (source.write_part(Path(scratch, name), part, part[:1]) for name, part in parts.items())
        for stage in ("replica", "features"):
            slower_half, on_two_cores = [], []
            for _ in range(ROUNDS):
                slower_half.append(max(wall for wall, *_ in _side_by_side(stage, halves, threads=1)))
                on_two_cores += _side_by_side(stage, [whole], threads=2)
            independent = statistics.median(slower_half)
            wall, own, of_workers = sorted(on_two_cores)[ROUNDS // 2]  # The round with the median wall time.
            yield (
                f"{stage}, {len(names):,} images, median of {ROUNDS}: {wall:.1f} s, {wall / independent:.2f}× the time "
                f"of two independent processes; {own / (own + of_workers):.1%} of the work is serial"
            )
