"""Fit a robot recipe once for each line that this script is given, and answer with the time."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.runs import seconds
from gridmedal.robots import kinds
from gridmedal.robots.data import snapshots
from gridmedal.robots.data.actions import read_actions
from gridmedal.robots.data.recipe_check import checked
from gridmedal.robots.derive import derived


def main(folder: Path, keys: dict[str, object]) -> None:
    recipe, _ = checked("the benchmark", keys)
    table = derived(snapshots.read(folder / "public/train/observations.json"), recipe["features"], str(folder))
    labels = read_actions(folder / "public/train_answers.json", len(table["robot"]))

    def fit() -> None:
        with tempfile.TemporaryDirectory() as resume:
            kinds.kind(recipe["model"]).fit(table, labels, kinds.settings(recipe), Path(resume))

    for _ in sys.stdin:
        print(seconds(fit), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), json.loads(sys.argv[2]))
