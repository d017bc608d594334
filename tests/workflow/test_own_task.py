"""docs/own-task.md, exactly as it is written."""

import json
import sys

import pytest

from gridmedal.engine.config import load_config
from gridmedal.errors import UserError
from samples import apply_diff, blocks, write_folder, write_the_digits_task
from scratch import HOLDOUT, Scratch


def test_from_raw_data_to_a_verdict_a_sweep_and_back(empty, tmp_path):
    assert len(write_the_digits_task(empty.root)) < 120
    first_run, later = (block.splitlines() for block in blocks("own-task.md", "sh")[1:])
    empty.gridmedal(*first_run[0].split()[1:])
    before = json.loads((empty / "results/digits/holdout.json").read_bytes())
    apply_diff(empty.root, blocks("own-task.md", "diff")[0])
    compared, swept, _ = (empty.gridmedal(*command.split()[1:]) for command in later)
    assert ": better" in compared and "digits.features" in compared and "trees: 30" in swept
    assert "features = pixels" in (empty / "comparison.html").read_text()
    report = (empty / "results/digits/report.html").read_text()
    assert "Handwritten digits" in report and "<th>stumps</th>" in report and "user-supplied data" in report

    first = empty.json("runs", "digits")[0]
    empty.gridmedal("restore", first["id"], tmp_path / "back")
    Scratch(tmp_path / "back").gridmedal("run", "results/digits/holdout.json")
    assert json.loads((tmp_path / "back/results/digits/holdout.json").read_bytes()) == before
    assert "digits_train" not in "".join(line for line in empty.gridmedal("clean").splitlines() if "removed" in line)
    assert "cuties_practice" in empty.snakemake(HOLDOUT, "--dry-run"), "its file in data/ is in nobody's way"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "needs workflow_scripts/ships/task.py and rules/ships.smk"),
        ({"workflow_scripts/ships/task.py": b"", "rules/ships.smk": b""}, "needs a subclass of Task"),
        ({"workflow_scripts/ships/task.py": b"\n1 / 0", "rules/ships.smk": b""}, "line 2: ZeroDivisionError"),
    ],
)
def test_a_half_written_task_is_told_what_it_lacks(own_file, tmp_path, files, message):
    write_folder(tmp_path, files)
    try:
        with pytest.raises(UserError, match=message):
            load_config(ships_recipes={})
    finally:
        for name in ("ships", "ships.task"):
            sys.modules.pop(name, None)
