"""The package as pip installs it, away from the checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

import yaml

from samples import blocks, own_files
from scratch import HOLDOUT, LEADERBOARD, TINY

ROOT = Path(__file__).parents[2]


def test_the_wheel_runs_in_an_empty_folder_and_writes_an_editable_copy(tmp_path, real_python):
    site, folder = tmp_path / "site packages", tmp_path / "an empty folder"
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    install = ["pip", "install", "--no-deps", "--no-index", "--target", site, *tmp_path.glob("*.whl")]
    subprocess.run([sys.executable, "-m", *install], check=True)
    (tmp_path / "tiny.yaml").write_text(yaml.safe_dump(TINY | {"robots_recipe": "shortest_path"}))
    folder.mkdir()

    def gridmedal(*arguments):
        command, env = [sys.executable, site / "bin/gridmedal", *arguments], os.environ | {"PYTHONPATH": str(site)}
        done = subprocess.run(command, cwd=folder, env=env, text=True, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    run = ("run", LEADERBOARD, "--configfile", tmp_path / "tiny.yaml")
    assert str(site) in gridmedal(*run, "--printshellcmds")
    assert json.loads((folder / LEADERBOARD).read_bytes())["data"] == "practice"
    assert gridmedal("--version").startswith("gridmedal 0.")
    (folder / "config.yaml").write_text("# Nothing yet.\n")
    (folder / "workflow_scripts").mkdir()
    for name, text in own_files().items():
        (folder / "workflow_scripts" / name).write_text(text)
    (tmp_path / "mine.yaml").write_text(next(text for text in blocks("own-model.md", "yaml") if "my_net" in text))
    mine = ("--config", "cuties_recipe=mine", "robots_recipe=mine")
    output = gridmedal("run", HOLDOUT, *run[1:], tmp_path / "mine.yaml", *mine)
    assert output.count("recipe mine, practice data") == 2
    (run_id,) = (found["id"] for found in json.loads(gridmedal("runs", "cuties", "--json")))
    gridmedal("restore", run_id, tmp_path / "restored")
    assert (tmp_path / "restored/workflow_scripts/my_net.py").exists() and (tmp_path / "restored/Snakefile").exists()
    (folder / "config.yaml").unlink()
    gridmedal(*run)
    gridmedal("init")
    assert "Nothing to be done" in gridmedal(*run)
    with (folder / "workflow_scripts/gridmedal/robots/scoring/metric.py").open("a") as file:
        file.write("EDITED = True\n")
    assert "code changed (gridmedal.robots.scoring.metric)" in gridmedal(*run, "--dry-run")
