"""`fit` and `predict` for a file with `estimator(**settings)`."""

import inspect
import warnings
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import ConfigDict, Field, NonNegativeInt

from gridmedal.common.settings import Settings
from gridmedal.robots.estimators.fitted import estimated_chances, fit_estimators, seeded
from gridmedal.robots.estimators.packing import pack, unpack
from gridmedal.robots.kinds import own_module
from gridmedal.robots.model import Model, matrix
from gridmedal.robots.per_robot import input_columns
from gridmedal.robots.table import Array, Table

TRIAL_ROWS = 200


class Estimator(Settings):
    """Any further keys are the arguments of `estimator`."""

    model_config = ConfigDict(extra="allow")

    model: str
    features: Annotated[tuple[str, ...], Field(min_length=1)] = ("published",)
    per_robot: bool = False
    seed: NonNegativeInt = 0


def arguments(recipe: Estimator) -> dict[str, Any]:
    """The function gets `seed` and `per_robot` too, if it asks for them."""
    asked = inspect.signature(own_module(recipe.model).estimator).parameters.keys() & {"seed", "per_robot"}
    return {**(recipe.model_extra or {}), **{name: getattr(recipe, name) for name in sorted(asked)}}


def new_estimator(recipe: Estimator) -> Any:
    return seeded(own_module(recipe.model).estimator, arguments(recipe), recipe.seed)


def _try_storing(table: Table, labels: Array, recipe: Estimator) -> None:
    """Fit a few rows, and store and open that, so that a long training does not end in a refusal."""
    rows = np.linspace(0, len(labels) - 1, TRIAL_ROWS).astype(int)
    with warnings.catch_warnings(action="ignore"):
        try:
            inputs = matrix(table, input_columns(table), rows).astype(np.float32)
            estimator = new_estimator(recipe)
            estimator.fit(inputs, labels[rows].astype(int))
        except ValueError:
            return  # It needs more rows. Any other fault shows again in the real training.
    unpack(pack([estimator], recipe.model), new_estimator(recipe), recipe.model)


def fit(table: Table, labels: Array, recipe: Estimator, resume: Path) -> Model:
    if len(labels) > TRIAL_ROWS:
        _try_storing(table, labels, recipe)
    columns, estimators = fit_estimators(table, labels, lambda: new_estimator(recipe), recipe.per_robot)
    facts = {"columns": columns, "recipe": recipe.model_dump(mode="json")}
    return Model(facts, {"estimators": np.frombuffer(pack(estimators, recipe.model), np.uint8)})


def predict(model: Model, table: Table) -> Array:
    recipe = Estimator(**model.facts["recipe"])
    estimators = unpack(model.arrays["estimators"].tobytes(), new_estimator(recipe), recipe.model)
    return estimated_chances((model.facts["columns"], estimators), table)
