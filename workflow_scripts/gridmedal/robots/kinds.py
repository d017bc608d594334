"""Load any model, ours or the user's: a module with `fit` and `predict`, `estimator` or `build`."""

import inspect
import os
from collections.abc import Mapping
from types import ModuleType
from typing import Any, get_args

import numpy as np

from gridmedal.common import own_files
from gridmedal.common.settings import Settings
from gridmedal.errors import UserError
from gridmedal.robots.model import Model
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import Action

ESTIMATORS, OWN_NETS = "gridmedal.robots.estimators.stored", "gridmedal.robots.own_net.stored"
SHARED_SETTINGS = "gridmedal.robots.recipe"
"""Loaded by name, so that only the models that use them depend on them."""


def own_module(name: str) -> ModuleType:
    return own_files.load(own_files.ours_or_own("gridmedal.robots.models", name))


def kind(name: str) -> ModuleType:
    """The module whose `fit` and `predict` serve that model."""
    module = own_module(name)
    if hasattr(module, "estimator"):
        return own_files.load(ESTIMATORS)
    if hasattr(module, "fit") and hasattr(module, "predict"):
        return module
    if hasattr(module, "build"):
        return own_files.load(OWN_NETS)
    raise UserError(f"{module.__file__} needs `estimator`, `build`, or `fit` and `predict`. See docs/own-model.md.")


def schema(name: str) -> type[Settings]:
    """The class that `fit` annotates its recipe with, or else the one in `recipe.py` that names the model."""
    parameters = list(inspect.signature(kind(name).fit, eval_str=True).parameters.values())
    if parameters[2:] and inspect.isclass(found := parameters[2].annotation) and issubclass(found, Settings):
        return found
    for found in vars(own_files.load(SHARED_SETTINGS)).values():
        field = inspect.isclass(found) and issubclass(found, Settings) and found.model_fields.get("model")
        if field and name in get_args(field.annotation):
            return found
    raise UserError(f"The model '{name}' has no settings. Annotate the `recipe` of its `fit` with a Settings class.")


def as_settings(recipe: Mapping[str, Any], known: type[Settings]) -> Any:
    """Check the recipe against a class. The keys that any model takes need not be in that class."""
    takes_any_key = known.model_config.get("extra") == "allow"
    left_out = set() if takes_any_key else {"features", "seed", "deterministic"} - known.model_fields.keys()
    return known.model_validate({key: value for key, value in recipe.items() if key not in left_out})


def settings(recipe: Mapping[str, Any]) -> Any:
    return as_settings(recipe, schema(recipe["model"]))


def chances_of(name: str, model: Model, table: Table) -> Array:
    """(rows, 6)."""
    chances, shape = np.asarray(kind(name).predict(model, table)), (len(table["robot"]), len(Action))
    if chances.shape != shape:
        raise UserError(f"predict() of {own_module(name).__file__} returns the shape {chances.shape}, not {shape}.")
    if not np.isfinite(chances).all():
        raise UserError("The model predicts NaN: its training diverged. Lower the recipe's learning rate.")
    return chances.astype(np.float32)


def chances_on_the_cpu(name: str, model: Model, table: Table) -> Array:
    """For the fixed snapshots. A GPU rounds so differently that its model would seem changed on a laptop."""
    chosen, os.environ["GRIDMEDAL_DEVICE"] = os.environ.get("GRIDMEDAL_DEVICE", "auto"), "cpu"
    try:
        return chances_of(name, model, table)
    finally:
        os.environ["GRIDMEDAL_DEVICE"] = chosen
