"""`fit` and `predict` for a file with `estimator(**settings)`. The estimator is stored by skops, without pickle."""

import inspect
import zipfile
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import skops.io
from pydantic import ConfigDict, Field, NonNegativeInt

from gridmedal.common.settings import Settings
from gridmedal.errors import UserError
from gridmedal.robots.estimators.fitted import estimated_chances, fit_estimators, seeded
from gridmedal.robots.kinds import own_module
from gridmedal.robots.model import Model
from gridmedal.robots.table import Array, Table

HARMLESS = ("functools.partial", "numpy.dtype", "sklearn.utils.validation.check_array")
"""What fitting adds to scikit-learn's own estimators, besides classes of scikit-learn."""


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


def _is_part_of_an_estimator(name: str) -> bool:
    module, _, attribute = name.rpartition(".")
    package = module.split(".")
    if package[0] != "sklearn" or {"datasets", "externals", "tests", "_testing", "conftest", "_build_utils"} & {
        *package
    }:
        return False
    try:
        found = getattr(import_module(module), attribute, None)
    except ImportError:
        raise UserError(f"This version of scikit-learn has no {name}. Train the model again.") from None
    return inspect.isclass(found) and found.__module__.startswith("sklearn.")


def _opened(content: bytes, recipe: Estimator) -> list[Any]:
    """A file may name only scikit-learn's classes, and what the user's own `estimator` builds with today."""
    named = skops.io.get_untrusted_types(data=content)
    built_with = skops.io.get_untrusted_types(data=skops.io.dumps(new_estimator(recipe)))
    for name in named:
        if not (name in (*HARMLESS, *built_with) or _is_part_of_an_estimator(name)):
            raise UserError(f"The model holds {name}, which {recipe.model}.py does not build with. It is not opened.")
    try:
        return list(skops.io.loads(content, trusted=named))
    except AttributeError as error:
        raise UserError(f"{recipe.model}.py uses what cannot be stored ({error}). Give each function a name.") from None


def fit(table: Table, labels: Array, recipe: Estimator, resume: Path) -> Model:
    columns, estimators = fit_estimators(table, labels, lambda: new_estimator(recipe), recipe.per_robot)
    content = skops.io.dumps(estimators, compression=zipfile.ZIP_DEFLATED, compresslevel=1)
    facts = {"columns": columns, "recipe": recipe.model_dump(mode="json")}
    return Model(facts, {"estimators": np.frombuffer(content, np.uint8)})


def predict(model: Model, table: Table) -> Array:
    estimators = _opened(model.arrays["estimators"].tobytes(), Estimator(**model.facts["recipe"]))
    return estimated_chances((model.facts["columns"], estimators), table)
