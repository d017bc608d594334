"""The package as pip installs it, away from the checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
import yaml

from samples import DOCS, apply_diff, blocks, own_files, write_the_digits_task
from scratch import HOLDOUT, LEADERBOARD, TINY

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    install = ["pip", "install", "--no-deps", "--no-index", "--target", folder / "site packages", *folder.glob("*.whl")]
    subprocess.run([sys.executable, "-m", *install], check=True)
    return folder / "site packages"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "an empty folder").mkdir()
    return tmp_path / "an empty folder"


@pytest.fixture
def gridmedal(site, folder, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(site))

    def call(*arguments):
        command = [sys.executable, "-m", "gridmedal.cli", *arguments]
        done = subprocess.run(command, cwd=folder, text=True, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    return call


def test_the_digits_task(gridmedal, folder):
    write_the_digits_task(folder)
    first_run, later = (block.splitlines() for block in blocks("own-task.md", "sh")[1:])
    gridmedal(*first_run[0].split()[1:])
    apply_diff(folder, blocks("own-task.md", "diff")[0])
    compared, swept = (gridmedal(*command.split()[1:]) for command in later[:2])
    assert ": better" in compared and "trees: 30" in swept


def test_the_example_notebook_on_an_input_folder_that_it_may_not_write_to(gridmedal, folder, followers, tmp_path):
    inputs = shutil.copytree(followers, tmp_path / "input/robot-chasing").parent
    for path in (*inputs.rglob("*"), inputs):
        path.chmod(0o555)
    before = {path: path.stat().st_ctime_ns for path in (*inputs.rglob("*"), inputs)}  # root could write all the same.
    notebook = nbformat.read(DOCS / "example.ipynb", 4)
    for cell in notebook.cells:
        cell.source = cell.source.replace("%pip", f"import sys; sys.executable = {sys.executable!r}  # %pip")
        cell.source = cell.source.replace("robots_data: practice", f"robots_data: {inputs}")
    nbformat.write(notebook, folder / "example.ipynb")
    command = [sys.executable, "-m", "nbconvert", "--to", "html", "--execute", "example.ipynb"]
    subprocess.run(command, cwd=folder, check=True)
    page = (folder / "example.html").read_text()
    assert "simulated data" in page and "<figure" in page and "Difference" in page
    assert "%%writefile solution/my_model.py" in (folder / "results/robots/solution.ipynb").read_text()
    assert {path: path.stat().st_ctime_ns for path in (*inputs.rglob("*"), inputs)} == before


def test_the_wheel_runs_in_an_empty_folder_and_writes_an_editable_copy(gridmedal, site, folder, tmp_path):
    (tmp_path / "tiny.yaml").write_text(yaml.safe_dump(TINY | {"robots_recipe": "shortest_path"}))
    run = ("run", LEADERBOARD, "--configfile", tmp_path / "tiny.yaml")
    assert str(site) in gridmedal(*run, "--printshellcmds")
    assert json.loads((folder / LEADERBOARD).read_bytes())["data"] == "practice"
    assert subprocess.check_output([sys.executable, site / "bin/gridmedal", "--version"]).startswith(b"gridmedal 0.")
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
