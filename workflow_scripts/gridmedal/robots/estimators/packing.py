"""Turn fitted estimators into bytes and back. skops does it without pickle, so a model file cannot bring code."""

import inspect
import zipfile
from importlib import import_module
from typing import Any

import skops.io
from skops.io.exceptions import UnsupportedTypeException

from gridmedal.errors import UserError

HARMLESS = (
    "functools.partial",
    "numpy.dtype",
    "numpy.mean",
    "scipy.interpolate._bsplines.BSpline",
    "scipy._lib.array_api_compat.numpy._aliases.asarray",
    "sklearn.cluster._kmeans._kmeans_single_lloyd",
    "sklearn.utils.validation.check_array",
)
"""What fitting adds to scikit-learn's own estimators, besides its classes and its scoring functions."""
SCORING = {"metrics", "feature_selection"}
NO_ESTIMATORS = {"datasets", "externals", "tests", "_testing", "conftest", "_build_utils"}
STORING_ERRORS = (AttributeError, RecursionError, TypeError, UnsupportedTypeException)
THE_OTHER_WAY = "Or write `fit` and `predict`, which store plain arrays: see docs/extending.md."


def _is_part_of_an_estimator(name: str) -> bool:
    module, _, attribute = name.rpartition(".")
    package = module.split(".")
    if package[0] != "sklearn" or NO_ESTIMATORS.intersection(package):
        return False
    try:
        found = getattr(import_module(module), attribute, None)
    except ImportError:
        raise UserError(f"This version of scikit-learn has no {name}. Train the model again.") from None
    is_a_score = inspect.isfunction(found) and bool(SCORING.intersection(package))
    return (is_a_score or inspect.isclass(found)) and str(found.__module__).startswith("sklearn.")


def pack(estimators: list[Any], own_file: str) -> bytes:
    for estimator in estimators:
        for part in (estimator, *estimator.get_params().values()):
            # Predicting does not need scipy's distributions, from which a search draws, and skops cannot store them.
            if hasattr(part, "param_distributions"):
                part.param_distributions = {}
    try:
        return bytes(skops.io.dumps(estimators, compression=zipfile.ZIP_DEFLATED, compresslevel=1))
    except STORING_ERRORS as error:
        raise UserError(f"{own_file}.py uses what cannot be stored ({error}). Replace it. {THE_OTHER_WAY}") from None


def unpack(content: bytes, unfitted: Any, own_file: str) -> list[Any]:
    """The bytes may name only scikit-learn's parts, and what the user's own `estimator` builds with today."""
    named = skops.io.get_untrusted_types(data=content)
    foreign = {name for name in named if name not in HARMLESS and not _is_part_of_an_estimator(name)}
    if foreign:
        foreign -= set(skops.io.get_untrusted_types(data=pack([unfitted], own_file)))
    if foreign:
        raise UserError(
            f"The model holds {min(foreign)}, which {own_file}.py does not build with. It is not opened. "
            f"Pass it to the estimator as an argument. {THE_OTHER_WAY}"
        )
    try:
        return list(skops.io.loads(content, trusted=named))
    except STORING_ERRORS as error:
        raise UserError(
            f"{own_file}.py uses what cannot be stored ({error}). Write each function with `def`, "
            f"at the top level of the file. {THE_OTHER_WAY}"
        ) from None
