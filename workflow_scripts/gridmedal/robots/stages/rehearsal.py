"""Stage: run the notebook as the contest does, in a folder with the contest's layout and no test labels."""

import json
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

from gridmedal.robots.data import parquet
from gridmedal.robots.data.actions import read_actions
from gridmedal.robots.hand_in.executing import LIMIT, execute, rows_trained_on
from gridmedal.robots.rooms import room_numbers
from gridmedal.robots.scoring import metric


def run(
    out: Path,
    notebook: Path,
    train: Path,
    train_labels: Path,
    test: Path,
    parsed: list[Path],
    name: str,
    data: str,
    recipe: str,
    labels: Path | None = None,
) -> dict[str, str]:
    table = parquet.load(parsed)
    layout = {
        "train/observations.json": train,
        "train/labels.json": train_labels,
        "test_public/observations.json": test,
    }
    with tempfile.TemporaryDirectory() as scratch:
        for inner, original in layout.items():
            Path(scratch, "dataset", inner).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, Path(scratch, "dataset", inner)).chmod(0o444)
        size = Path(shutil.copy(notebook / "solution.ipynb", scratch)).stat().st_size
        began = time.monotonic()
        executed = execute(Path(scratch))
        seconds = round(time.monotonic() - began, 1)
        actions = read_actions(Path(scratch, "predictions.json"), len(table["robot"]))
    (out / "executed.ipynb").write_text(executed, "utf-8")
    used, rows = rows_trained_on(executed)
    result: dict[str, Any] = {"split": name, "data": data, "recipe": recipe, "seconds": seconds, "bytes": size}
    result |= {"rows_trained_on": used, "training_rows": rows, "score": None}
    notes = {"headline": f"the notebook ran in {seconds:.0f} s and has {size:,} bytes"}
    if labels:
        right = actions == parquet.load([labels])["label"]
        result["score"] = metric.score(right, table["robot"])
        result["interval"] = metric.interval(right, table["robot"], room_numbers(table))
        notes["headline"] += "; {} {:.2f} (95 % interval {:.2f} to {:.2f})".format(
            name, result["score"], *result["interval"]
        )
    if seconds > LIMIT or used < rows:
        notes["warning"] = (
            f"in {seconds:.0f} of {LIMIT} s it learnt from {used:,} of {rows:,} rows. See its executed.ipynb."
        )
    (out / "rehearsal.json").write_text(json.dumps(result, indent=2) + "\n")
    return notes
