"""The time from an edit to its score, in a fresh copy of the workflow."""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.runs import records, seconds
from gridmedal.engine import project
from gridmedal.engine.config import load_config

ROUNDS = 5
NET = """from torch import nn

def build(inputs):
    return nn.Sequential(nn.Linear(inputs, {width}), nn.ReLU(), nn.Linear({width}, 6))
"""


def _timed(folder: Path, *arguments: str) -> float:
    return seconds(lambda: subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True))


def _new_project(folder: Path, config: dict[str, object]) -> None:
    (folder / "config.yaml").write_text(json.dumps(config, default=str))
    project.init(folder)


def robots(data: str) -> Iterator[str]:
    """Edit a small torch net. The workflow takes turns with a plain script that does the same training."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, recipes = Path(scratch), {"mine": {"model": "my_mlp", "epochs": 5}}
        _new_project(folder, {"robots_data": Path(data).resolve(), "robots_recipe": "mine", "robots_recipes": recipes})
        net, table = folder / "workflow_scripts/my_mlp.py", "results/robots/features/train.parquet"
        net.write_text(NET.format(width=64))
        _timed(folder, "-m", "snakemake", "results/robots/holdout.json", table)
        rounds = []
        for number in range(1, ROUNDS + 1):
            net.write_text(NET.format(width=64 + number))
            plain = _timed(folder, str(Path(__file__).with_name("plain_loop.py")), table)
            rounds.append((plain, _timed(folder, "-m", "snakemake", "results/robots/holdout.json")))
        kind = json.loads((folder / "results/robots/holdout.json").read_bytes())["data"]
    plain, ours = map(statistics.median, zip(*rounds, strict=True))
    yield f"edit to score, {kind} data, median of {ROUNDS}: {ours:.1f} s, {ours / plain:.2f}× a plain script's time"


def cuties(config: dict[str, str]) -> Iterator[str]:
    """Edit the nets. The features are borrowed from this project's cache, if it has them."""
    data = config["cuties_data"] if config["cuties_data"] == "practice" else Path(config["cuties_data"]).resolve()
    places = {"cuties_data": data, "results": "results", "borrow_from": load_config(**config).results.resolve()}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _new_project(folder, {**config, **places})
        _timed(folder, "-m", "snakemake", "results/cuties/features/train")
        with (folder / project.OWN_PACKAGE / "cuties/nets.py").open("a") as nets:
            nets.write("\nEDITED = True\n")
        whole = _timed(folder, "-m", "snakemake", "results/cuties/holdout_dice.txt")
        behind = records(folder / "results/cuties/records/holdout.json")
        about = " ".join((folder / "results/cuties/holdout_dice.txt").read_text().split())
    training = sum(made["seconds"] for name, made in behind.items() if name.startswith("cuties_train/"))
    yield f"edit to score ({about}): {whole:.0f} s, of which {1 - training / whole:.1%} is not the training"
