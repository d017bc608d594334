"""Time and memory at ten times the usual data. Ten times the replica needs 13 GB of temporary disk."""

import argparse
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from benchmarks.runs import peak, workflow
from gridmedal.cuties.data.archive import Archive
from gridmedal.engine.config import load_config
from gridmedal.engine.request import Workflow
from gridmedal.robots.simulator import simulate
from gridmedal.robots.simulator.settings import Simulation

FACTOR = 10


def _compare(title: str, target: str, record: str, configs: list[dict[str, Any]]) -> None:
    times = []
    for size, config in zip((1, FACTOR), configs, strict=True):
        with tempfile.TemporaryDirectory() as results:
            times.append(workflow([f"{results}/{target}"], results=results, **config))
            print(f"{title} ×{size}: {times[-1]:.0f} s, {peak(Path(results, record))}", flush=True)
    print(f"{title}: {times[1] / times[0]:.1f}× the time", flush=True)


def cuties(data: str, scratch: Path) -> None:
    """The same images listed ten times, and one epoch at side 64."""
    checked = Workflow({"cuties_data": data}).build_job("cuties_check")
    usual, larger = Archive(Path(checked.inputs["archive"])), scratch / "larger.zip"
    with zipfile.ZipFile(larger, "w") as archive:
        for name in usual.names.keys() - {usual.find("train.csv")}:
            archive.writestr(name, usual.read(name))
        rows = "".join(f"{image},{mask}\n" for _, image, mask in usual.train())
        archive.writestr("train.csv", "img,label\n" + rows * FACTOR)
    short = {"cuties_recipes": {load_config().tasks["cuties"].recipe: {"epochs": 1, "sides": [64]}}}
    configs = [{"cuties_data": path, **short} for path in (usual.path, larger)]
    _compare(f"cuties, {checked.data} data", "cuties/holdout_dice.txt", "cuties/records/holdout.json", configs)


def robots(recipe: str, scratch: Path) -> None:
    configs = []
    for rows in (60_000, 60_000 * FACTOR):
        simulate.run(scratch / str(rows), Simulation(train_rows=rows), "simulated")
        configs.append({"robots_data": scratch / str(rows), "robots_recipe": recipe})
    _compare(
        f"robots, {recipe}, simulated data", "robots/leaderboard_b.json", "robots/records/leaderboard_b.json", configs
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=("cuties", "robots"))
    parser.add_argument("--cuties", help="as cuties_data; default: practice")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if "cuties" in (options.only or ["cuties"]):
            cuties(options.cuties or "practice", Path(scratch))
        if "robots" in (options.only or ["robots"]):
            robots(load_config().tasks["robots"].recipe, Path(scratch))


if __name__ == "__main__":
    main()
