"""A run holds all that made it and nothing else, whatever happens to the workflow around it."""

import json
import os
import shutil
import signal
import time

import pandas as pd

from scratch import Scratch

ROBOTS, LATER = "results/robots/holdout.json", "results/robots/leaderboard_a.json"
MINE = """
    import pyarrow.parquet as pq

    import gridmedal_utils
    from lib.constants import SCALE

    def compute(table):
        return {"d": gridmedal_utils.near(table) * SCALE * pq.read_table("weights.parquet")["v"][0].as_py()}
"""


def shown(scratch):
    return json.loads((scratch / ROBOTS).read_bytes())["recipe"] if (scratch / ROBOTS).exists() else None


def started_until_its_score_is_shown(scratch, recipe):
    arguments = (ROBOTS, LATER, "--prioritize", ROBOTS, "--config", f"robots_recipe={recipe}")
    process = scratch.start(*arguments, start_new_session=True)
    while shown(scratch) != recipe and process.poll() is None:
        time.sleep(0.01)
    return process


def test_it_holds_the_code_that_it_used_and_its_restored_copy_trains_nothing(scratch, tmp_path):
    Scratch(tmp_path).write("elsewhere/constants.py", "SCALE = 2")
    (tmp_path / "elsewhere/__init__.py").touch()
    (scratch / "workflow_scripts/lib").symlink_to(tmp_path / "elsewhere")
    scratch.write("workflow_scripts/gridmedal_utils.py", 'def near(table): return table["distance"]')
    scratch.write("workflow_scripts/mine.py", MINE)
    for unused in ("workflow_scripts/my_keys.py", "envs/mine/lib/large.so"):
        scratch.write(unused, 'KEY = "never read"')
    pd.DataFrame({"v": [1]}).to_parquet(scratch / "weights.parquet")
    scratch.configure(robots_data="own/robots", robots_recipes={"trees": {"features": ["published", "mine"]}})
    scratch.snakemake(ROBOTS)
    (run,) = scratch.json("runs", "robots")
    assert not any(b"never read" in path.read_bytes() for path in scratch.root.glob("results/runs/sources/*"))

    shutil.rmtree(tmp_path / "elsewhere")
    scratch.gridmedal("restore", run["id"], tmp_path / "back")
    assert scratch.errors == ""
    back = Scratch(tmp_path / "back")
    assert back.ran(ROBOTS) == set() and (back / ROBOTS).read_bytes() == (scratch / ROBOTS).read_bytes()

    answers = scratch / "own/robots/public/train_answers.json"
    answers.write_text(json.dumps(json.loads(answers.read_bytes())[::-1]))
    assert "gives its score" not in scratch.gridmedal("restore", run["id"], tmp_path / "again")
    assert "has changed since that run" in scratch.errors


def test_a_score_that_was_shown_is_a_run_after_the_terminal_is_closed(scratch, real_python):
    process = started_until_its_score_is_shown(scratch, "shortest_path")
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert [(run["recipe"], run["outcome"]) for run in scratch.json("runs", "robots")] == [("shortest_path", "current")]


def test_overlapping_workflows_leave_one_result_and_each_prints_its_own(scratch):
    first = started_until_its_score_is_shown(scratch, "always_up")
    os.killpg(first.pid, signal.SIGSTOP)
    second = scratch.start(ROBOTS, "--config", "robots_recipe=shortest_path")
    deadline = time.monotonic() + 30  # It may have to wait for a job of the first.
    while second.poll() is None and time.monotonic() < deadline:
        time.sleep(0.05)
    os.killpg(first.pid, signal.SIGCONT)
    for process, recipe in ((first, "always_up"), (second, "shortest_path")):
        output = process.communicate()[0]
        assert process.returncode == 0, output
        assert f"recipe {recipe}" in [line for line in output.splitlines() if line.startswith("holdout")][-1]
    assert shown(scratch) in ("always_up", "shortest_path")
