"""Other people's file systems, home folders and habits."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from samples import DOCS
from scratch import HOLDOUT

ROBOTS = "results/robots/holdout.json"
REFUSING = """
    import errno, fcntl, os

    def refuse(code):
        def call(*_, **__):
            raise OSError(code, os.strerror(code))
        return call

    fcntl.lockf = fcntl.flock = refuse(errno.ENOSYS)
    os.link = os.symlink = refuse(errno.EPERM)
"""


def test_a_file_system_without_locks_or_links(empty, monkeypatch):
    empty.write("../site-packages/sitecustomize.py", REFUSING)
    monkeypatch.setenv("PYTHONPATH", str(empty.root.parent / "site-packages"))
    empty.configure(robots_recipe="shortest_path")
    empty.snakemake(ROBOTS, "--cores=2")
    empty.configure(robots_recipe="trees")
    assert empty.json("compare", "robots", "--seeds", 2)["seeds"] == [[None], [0, 1]]


def test_a_home_folder_that_cannot_be_written(empty, monkeypatch, real_python):
    (empty / "file").touch()
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("HOME", str(empty / "file/home"))
    assert "robots_train" in empty.snakemake(ROBOTS, "--dry-run", "--config", "robots_recipe=always_up")


def test_clutter_that_appears_during_a_run_does_not_stop_it(scratch):
    scratch.change("cuties/features.py")
    process = scratch.start("results/cuties/features/train", "--config", "cuties_data=own/pets")
    for line in process.stdout:
        if line.startswith("cuties_features"):
            break
    for name in (".DS_Store", "notes.txt", "images/Thumbs.db"):
        (scratch / "own/pets" / name).touch()
    assert "error" not in process.communicate()[0] and process.returncode == 0


def test_each_task_takes_only_its_own_marker_in_a_shared_input_folder(scratch):
    shutil.copytree(scratch / "own/pets", scratch / "input/pets")
    scratch.write("input/pets/gridmedal.json", '{"data": "replica"}')
    shutil.copytree(scratch / "own/robots", scratch / "input/robots", ignore=shutil.ignore_patterns("gridmedal.json"))
    scratch.snakemake(ROBOTS, "--config", "robots_data=input", "robots_recipe=always_up")
    assert json.loads((scratch / ROBOTS).read_bytes())["data"] == "user-supplied"


@pytest.mark.parametrize("word", ["cuties_recipes={quick: {muon_rate: null}}", "gpu_model=null"])
def test_null_on_the_command_line_unsets_a_key(scratch, word):
    assert "Nothing to be done" in scratch.snakemake(HOLDOUT, "--config", word)


def test_the_rehearsal_of_an_isolated_job_cannot_see_the_users_packages(tmp_path, real_python):
    code = """
import pathlib, nbformat.v4 as v4, nbformat
from gridmedal.robots.hand_in import executing
nbformat.write(v4.new_notebook(cells=[v4.new_code_cell("import sys; assert sys.flags.no_user_site")]), "solution.ipynb")
executing.execute(pathlib.Path())"""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONNOUSERSITE"}
    subprocess.run([sys.executable, "-I", "-c", code], cwd=tmp_path, env=environment, check=True)


@pytest.mark.parametrize(
    ("pin", "needs"), [("immutables", "Python 3.14 needs a C compiler"), ("torch", "Apple silicon")]
)
def test_the_readme_names_what_a_pin_needs_for_as_long_as_it_is_pinned(pin, needs):
    pins, readme = ((DOCS.parent / name).read_text("utf-8") for name in ("constraints.txt", "README.md"))
    assert (needs in readme) == (f"\n{pin}==" in pins)
