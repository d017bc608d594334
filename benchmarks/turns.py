"""Time two processes that take turns, so that a drift in the machine's speed meets both."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence


def _take_a_turn(worker: subprocess.Popen[str]) -> float:
    assert worker.stdin and worker.stdout
    time.sleep(0.05)  # The other process's threads spin on for some milliseconds after its turn.
    print(file=worker.stdin, flush=True)
    return float(worker.stdout.readline())


def take_turns(script: Sequence[str], environments: Sequence[Mapping[str, str]], rounds: int) -> list[list[float]]:
    """Give each round's timings. The script is started in each environment, and answers each line with a timing."""
    command, pipe = [sys.executable, "-P", *script], subprocess.PIPE
    workers = [
        subprocess.Popen(command, env={**os.environ, **environment}, stdin=pipe, stdout=pipe, text=True)
        for environment in environments
    ]
    timings = [[_take_a_turn(worker) for worker in workers] for _ in range(rounds)]
    for worker in workers:
        worker.communicate()
    return timings
