"""A training depends on the code that decides its weights, and on little else."""

import re

import pytest

from gridmedal.cache.code import code_hashes, module_file
from gridmedal.common.own_files import PACKAGE
from gridmedal.engine.config import load_config
from gridmedal.tasks import SHIPPED

CUTIES = """common.checkpoint common.epochs common.seeding common.settings cuties.augment cuties.channels
    cuties.data.shards cuties.geometry cuties.loss cuties.nets cuties.recipe cuties.stages.train cuties.training.batches
    cuties.training.cuda_graphs cuties.training.lanes cuties.training.muon cuties.training.step
    cuties.training.wrapped_net cuties.training.compiling cuties.training.forecast
    cuties.training.optimisers cuties.augmentations.overlays
    cuties.augmentations.recolouring cuties.augmentations.warping"""
ROBOTS = """common.checkpoint common.seeding common.settings robots.data.parquet robots.kinds robots.model
    robots.stages.train robots.table robots.world"""
ENSEMBLE = " ".join(
    f"robots.models.ensemble.{n}" for n in ("blend", "fitting", "learner", "search", "settings", "stack", "views")
)


def modules(*names):
    return {name.removeprefix("gridmedal.") for name in code_hashes(names) if module_file(name).stem != "__init__"}


def test_a_cuties_training():
    assert modules("gridmedal.cuties.stages.train", load_config().tasks["cuties"].net_module("fast")) == set(
        CUTIES.split()
    )


@pytest.mark.parametrize(
    ("recipe", "own"),
    [
        ("trees", "robots.models.trees robots.forest robots.per_robot"),
        ("reference", "robots.models.cnn common.epochs"),
        ("ensemble", f"{ENSEMBLE} robots.forest robots.rooms robots.grid common.epochs"),
        ("always_up", "robots.models.always_up robots.recipe"),
    ],
)
def test_a_robot_training(recipe, own):
    found = modules("gridmedal.robots.stages.train", *load_config().tasks["robots"].model_modules(recipe))
    assert found == {*ROBOTS.split(), *own.split()}


def test_only_the_list_of_tasks_names_a_task():
    shared = [
        path for path in PACKAGE.rglob("*.*") if path.relative_to(PACKAGE).parts[0] not in (*SHIPPED, "cli", "api")
    ]
    shared += [PACKAGE.parents[1] / name for name in ("Snakefile", "rules/stage.smk", "rules/results.smk")]
    naming = [path.name for path in shared if path.suffix != ".pyc" and re.search("(?i)cuties|robot", path.read_text())]
    assert naming == ["tasks.py"]
