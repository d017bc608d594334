"""Train against the clock.

Two quick trainings on few rows give early predictions, and show how fast this machine is. The last one takes all
rows, or as many as there is time for. Whatever happens, `predictions.json` holds the best finished one.
"""

import json
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from gridmedal.common import atomic
from gridmedal.robots.data.columns import as_table
from gridmedal.robots.derive import with_features
from gridmedal.robots.groups import Compute
from gridmedal.robots.shortest import shortest_actions
from gridmedal.robots.table import Array, Table, take

TRIAL_ROWS = (1500, 6000)
MARGIN = 0.85
"""The share of the time left that the next training is planned to take."""
CAUTION = 1.8
"""Further rows cost that much more than the trials suggest, since those do not fill their batches."""
Learn = Callable[[Table, Array, Path], Any]


def read_split(name: str, groups: Mapping[str, Compute]) -> Table:
    text = Path("dataset", name, "observations.json").read_text("utf-8-sig")
    rows = json.loads(text, object_hook=lambda fields: SimpleNamespace(**fields))
    return with_features(as_table(rows), groups, name)


def hand_in(chances: Array) -> None:
    atomic.write(Path("predictions.json"), json.dumps(np.asarray(chances).argmax(axis=1).tolist()).encode())


def next_rows(timed: list[tuple[int, float]], rows: int, seconds_left: float) -> int | None:
    """How many rows to train on next, going by the rows and seconds so far. None if no more would pay."""
    trials = [count for count in TRIAL_ROWS if count <= rows / 4]
    if len(timed) < len(trials) or len(timed) < 2:
        return None if timed and timed[-1][0] == rows else [*trials, rows][len(timed)]
    (few, short), (more, long) = timed[-2:]
    seconds_a_row = CAUTION * max((long - short) / (more - few), long / more / 4)
    count = min(rows, more + int((MARGIN * seconds_left - long) / seconds_a_row))
    return count if count > 1.2 * more or more < count == rows else None


def solve(learn: Learn, predict: Callable[[Any, Table], Array], groups: Mapping[str, Compute], deadline: float) -> None:
    test = read_split("test_public", groups)
    hand_in(shortest_actions(test))
    train = read_split("train", groups)
    labels = np.array(json.loads(Path("dataset/train/labels.json").read_text("utf-8-sig")), np.uint8).ravel()
    order, finished = np.random.RandomState(0).permutation(len(labels)), []

    def train_ever_larger() -> None:
        timed: list[tuple[int, float]] = []
        while count := next_rows(timed, len(labels), deadline - time.monotonic()):
            rows, began = np.sort(order[:count]), time.monotonic()
            try:
                with tempfile.TemporaryDirectory() as scratch:
                    hand_in(predict(learn(take(train, rows), labels[rows], Path(scratch)), test))
                finished.append(count)
            except Exception:  # A model may need more rows than a trial has.
                traceback.print_exc()
            timed.append((count, time.monotonic() - began))
            print(f"{count} rows took {timed[-1][1]:.0f} s")

    worker = threading.Thread(target=train_ever_larger, daemon=True)  # so that the notebook can end without it
    worker.start()
    worker.join(deadline - time.monotonic())
    print(f"The predictions come from {max(finished, default=0)} of {len(labels)} training rows.")
