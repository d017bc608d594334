"""What the jobs' short waits between threads gain on a busy machine, and cost on an idle one."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import timed_fit, timed_trainer
from benchmarks.turns import take_turns
from gridmedal.cache.runner import SHORT_WAITS
from gridmedal.common.intervals import mean_interval
from gridmedal.engine.config import load_config
from gridmedal.robots.simulator import simulate
from gridmedal.robots.simulator.settings import Simulation
from gridmedal.workflow.execution import KEEP_FREED_MEMORY

STARTS_BY_BUSY_PROCESSES, ROUNDS = {0: 8, 2: 1}, 5
"""One process can be a few per cent quicker than an equal one for all its life, so the pairs are started anew."""
SHORTENED = {
    "reference": {"epochs": 1},
    "trees": {"iterations": 10},
    "ensemble": {"rounds": 0, "search_epochs": 1, "epochs": 2, "tree_iterations": 2},
}


def _scripts(data: str) -> dict[str, list[str]]:
    tasks = load_config(robots_recipes=SHORTENED).tasks
    scripts = {
        f"robots {name}": [timed_fit.__file__, data, json.dumps(tasks["robots"].recipes[name])] for name in SHORTENED
    }
    for name in ("quick", "reference_quick"):
        keys = tasks["cuties"].recipes[name].training_keys() | {"sides": [64]}
        scripts[f"Cuties {name}"] = [timed_trainer.__file__, json.dumps(keys)]
    return scripts


def _against_the_default(script: list[str], starts: int) -> str:
    """Give the geometric mean of the rounds' ratios. The first round only warms up."""
    default = dict(setting.split("=") for setting in KEEP_FREED_MEMORY.split()) | {"PYTHONPATH": "."}
    ratios = []
    for _ in range(starts):
        timings = take_turns(script, [default | SHORT_WAITS, default], ROUNDS + 1)[1:]
        ratios += [np.log(ours / theirs) for ours, theirs in timings]
    low, high = np.exp(mean_interval(ratios))
    return f"{np.exp(np.mean(ratios)):.3f}× the time with OpenMP's default (95 % interval {low:.3f} to {high:.3f})"


def busy(config: dict[str, str]) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as data:
        simulate.run(Path(data), Simulation(train_rows=6000, test_rows=60), "simulated")
        for count, starts in STARTS_BY_BUSY_PROCESSES.items():
            others = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
            try:
                for name, script in _scripts(data).items():
                    yield f"{name}, beside {count} busy processes: {_against_the_default(script, starts)}"
            finally:
                for process in others:
                    process.kill()
