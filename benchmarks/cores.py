"""How well the stages use two cores, and how a training fares when others use them too."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.runs import records, workflow
from gridmedal.cuties.data import oxford

IMAGES, ROUNDS = 1200, 2
STAGE = """
import resource, sys, time
from pathlib import Path
from gridmedal.cuties.stages import features, replica

folder, start, own = Path(sys.argv[2]), time.perf_counter(), time.process_time()
replica.run(folder, folder) if sys.argv[1] == "replica" else features.run(folder, folder / "cuties.zip", "train")
print([time.perf_counter() - start, time.process_time() - own, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])])
"""
SHORT = {"reference": {"epochs": 2}, "trees": {"iterations": 50}}
LIBRARY_DEFAULT = "300000"
"""How often GNU OpenMP's threads look for work before they sleep."""


def _write_part(source: oxford.Oxford, photos: dict[str, bytes], names: Sequence[str], folder: Path) -> Path:
    lists = {oxford.LISTS["train"]: "\n".join(names).encode(), oxford.LISTS["test"]: names[0].encode()}
    archives = {
        oxford.PHOTOS: {oxford.photo_file(name): photos[name] for name in names},
        oxford.ANNOTATIONS: lists | {file: source.read(file) for file in map(oxford.trimap_file, names)},
    }
    folder.mkdir()
    for archive, files in archives.items():
        with tarfile.open(folder / archive, "w:gz") as tar:
            for file, content in files.items():
                member = tarfile.TarInfo(file)
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
    return folder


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
    source = oxford.Oxford(Path(config["cuties_data"]))
    photos, names = dict(source.photos()), source.names["train"][:IMAGES]
    with tempfile.TemporaryDirectory() as scratch:
        parts = {"whole": names, "even": names[::2], "odd": names[1::2]}
        whole, *halves = (_write_part(source, photos, part, Path(scratch, name)) for name, part in parts.items())
        for stage in ("replica", "features"):
            independent = max(wall for wall, *_ in _side_by_side(stage, halves, threads=1))
            ((wall, own, of_workers),) = _side_by_side(stage, [whole], threads=2)
            yield (
                f"{stage}, {len(names):,} images: {wall:.1f} s, {wall / independent:.2f}× the time of two independent "
                f"processes; {own / (own + of_workers):.1%} of the work is serial"
            )


def _training_seconds(results: str, recipe: str, spins: str | None) -> float:
    os.environ.update({"GOMP_SPINCOUNT": spins} if spins else {})
    config = {"results": results, "robots_data": "practice", "robots_recipe": recipe, "robots_recipes": SHORT}
    workflow([f"{results}/robots/holdout.json", "--forcerun=robots_train"], **config)
    os.environ.pop("GOMP_SPINCOUNT", None)
    behind = records(Path(results, "robots/records/holdout.json"))
    return float(sum(made["seconds"] for name, made in behind.items() if name.startswith("robots_train/")))


def busy(config: dict[str, str]) -> Iterator[str]:
    """Train with our waiting and with the library's own: on an idle machine, and beside two busy processes."""
    with tempfile.TemporaryDirectory() as results:
        for count, rounds in ((0, ROUNDS), (2, 1)):
            others = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
            try:
                for recipe in SHORT:
                    turns = [None, LIBRARY_DEFAULT] * rounds
                    times = [_training_seconds(results, recipe, spins) for spins in turns]
                    ours, default = min(times[::2]), min(times[1::2])
                    yield f"{recipe}, beside {count} busy processes: {ours:.1f} s, {ours / default:.2f}× the default's"
            finally:
                for process in others:
                    process.kill()
