"""A training depends on the code that decides its weights, and on little else."""

import pytest

from gridmedal.cache.code import code_hashes, module_file
from gridmedal.project import load_config
from gridmedal.workflow.recipes import Recipes

CUTIES = """common.checkpoint common.epochs common.settings cuties.augment cuties.channels cuties.data.shards
    cuties.geometry cuties.loss cuties.nets cuties.recipe cuties.stages.train cuties.training.batches
    cuties.training.cuda_graphs cuties.training.lanes cuties.training.muon cuties.training.step
    cuties.training.wrapped_net cuties.training.compiling cuties.training.optimisers cuties.augmentations.overlays
    cuties.augmentations.recolouring cuties.augmentations.warping"""
ROBOTS = """common.checkpoint common.settings robots.data.parquet robots.kinds robots.model robots.stages.train
    robots.table robots.world"""
ENSEMBLE = " ".join(
    f"robots.models.ensemble.{n}" for n in ("blend", "fitting", "learner", "search", "settings", "stack", "views")
)


def modules(*names):
    return {name.removeprefix("gridmedal.") for name in code_hashes(names) if module_file(name).stem != "__init__"}


def test_a_cuties_training():
    assert modules("gridmedal.cuties.stages.train", Recipes(load_config()).net_module("fast")) == set(CUTIES.split())


@pytest.mark.parametrize(
    ("recipe", "own"),
    [
        ("trees", "robots.models.trees robots.forest"),
        ("reference", "robots.models.cnn common.epochs"),
        ("ensemble", f"{ENSEMBLE} robots.forest robots.rooms robots.grid common.epochs"),
        ("always_up", "robots.models.always_up robots.recipe"),
    ],
)
def test_a_robot_training(recipe, own):
    found = modules("gridmedal.robots.stages.train", *Recipes(load_config()).model_modules(recipe))
    assert found == {*ROBOTS.split(), *own.split()}
