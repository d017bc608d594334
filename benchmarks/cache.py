"""What the cache costs: a run with nothing to do, and verifying files."""

import hashlib
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.runs import records, seconds, workflow
from gridmedal import api
from gridmedal.engine.config import load_config

ROUNDS = 7


def idle(config: dict[str, str]) -> Iterator[str]:
    """It takes turns with an empty Snakefile. Linux counts what a process's children have read as its own."""
    targets = [str(api.build(name, **config)) for name in ("cuties/holdout_dice.txt", "robots/leaderboard_b.json")]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Snakefile").write_text("rule all:\n    input: 'Snakefile'\n")
        command = [sys.executable, "-m", "snakemake", "--cores=1", "--quiet", "all"]
        rounds = []
        for _ in range(ROUNDS):
            empty, before = (
                seconds(lambda: subprocess.run(command, cwd=folder, check=True)),
                psutil.Process().io_counters(),
            )
            rounds.append(
                (empty, workflow(targets, **config), psutil.Process().io_counters().read_chars - before.read_chars)
            )
    empty, ours, _ = map(min, zip(*rounds, strict=True))
    yield f"nothing to do: {ours:.2f} s, {ours / empty:.2f}× an empty Snakefile's time"
    yield f"it read at most {max(read for *_, read in rounds) / 2**20:.0f} MB, Python's own files included"


def verifying(config: dict[str, str]) -> Iterator[str]:
    """A run hashes each file once, when it is written. This does so again, against the stages' recorded time."""
    behind = records(api.build("cuties/holdout_dice.txt", **config).parent / "records/holdout.json")
    files = [
        load_config(**config).results / "cache" / name / file for name, made in behind.items() for file in made["files"]
    ]

    def hash_all() -> None:
        for path in files:
            with path.open("rb") as file:
                hashlib.file_digest(file, "sha256")

    taken, run = seconds(hash_all), sum(made["seconds"] for made in behind.values())
    size = sum(path.stat().st_size for path in files) / 2**20
    yield f"verifying {size:,.0f} MB takes {taken:.1f} s, {taken / run:.1%} of the stages' {run:.0f} s"
