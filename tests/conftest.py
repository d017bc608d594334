import importlib
import os
import shutil
import sys
import zipfile

os.environ["OMP_NUM_THREADS"] = "1"  # Tests run side by side. Set before torch is imported.
os.environ["GRIDMEDAL_DEVICE"] = "cpu"

import pytest
import torch
from filelock import FileLock
from hypothesis import settings

import warm_python
from gridmedal.cuties.stages import features, practice, split
from gridmedal.robots.simulator import simulate
from gridmedal.robots.simulator.settings import Simulation
from samples import write_folder, write_oxford
from scratch import HOLDOUT, LEADERBOARD, TEST_DICE, Scratch

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def whole_floats():
    """Fitting the robots' ensemble turns subnormal floats off for the process, and hypothesis needs them."""
    torch.set_flush_denormal(False)


@pytest.fixture(scope="session", autouse=True)
def quick_starts():
    """Start Snakemake and its jobs as forks. The workflow finds its Python in `sys.executable`."""
    with warm_python.serving() as stand_in, pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "executable", stand_in)
        yield


@pytest.fixture
def real_python(monkeypatch):
    monkeypatch.setattr(sys, "executable", warm_python.REAL)


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """Build a folder once for all test processes."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def build(name, make):
        with FileLock(base / f"{name}.lock"):
            if not (base / f"{name}.done").exists():
                shutil.rmtree(base / name, ignore_errors=True)
                (base / name).mkdir()
                make(base / name)
                (base / f"{name}.done").touch()
        return base / name

    return build


@pytest.fixture(scope="session")
def pets_zip(once):
    return once("pets", lambda folder: practice.run(folder, 10, 2, seed=1)) / "cuties.zip"


@pytest.fixture(scope="session")
def shards(once, pets_zip):
    def make(folder):
        features.run(folder, pets_zip, "train")
        split.run(folder, folder)

    return once("shards", make)


@pytest.fixture
def members(pets_zip):
    """The files of a small contest zip, without our marker."""
    with zipfile.ZipFile(pets_zip) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name != "gridmedal.json"}


@pytest.fixture(scope="session")
def followers(once):
    simulation = Simulation(family="rule_followers", train_rows=1800, test_rows=300, rows_per_episode=2, seed=5)
    return once("followers", lambda folder: simulate.run(folder, simulation, "simulated"))


@pytest.fixture(scope="session")
def built(once, pets_zip, followers):
    """Built on a replica and on practice robots, and before that on the folders `own/pets` and `own/robots`."""

    def make(folder):
        scratch = Scratch.new(folder, robots_data="practice")
        with zipfile.ZipFile(pets_zip) as archive:
            write_folder(folder / "own/pets", {n: archive.read(n) for n in archive.namelist() if n != "gridmedal.json"})
        shutil.copytree(followers, folder / "own/robots")
        write_oxford(folder / "data")
        targets = (HOLDOUT, TEST_DICE, LEADERBOARD)
        scratch.snakemake(*targets, "--config", "cuties_data=own/pets", "robots_data=own/robots")
        scratch.snakemake(*targets)

    return Scratch(once("built project", make))


@pytest.fixture
def scratch(built, tmp_path):
    return built.copy(tmp_path / "my project")


@pytest.fixture
def empty(tmp_path):
    return Scratch.new(tmp_path / "my project")


@pytest.fixture
def own_file(tmp_path, monkeypatch):
    """Write a module of the user's, in a fresh working directory."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    names = []

    def write(name, text):
        Scratch(tmp_path).write(f"workflow_scripts/{name}.py", text)
        importlib.invalidate_caches()
        names.append(name)
        return name

    yield write
    for name in names:
        sys.modules.pop(name, None)
