"""Seed and fit a scikit-learn classifier, and turn what it predicts into six probabilities."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier

from gridmedal.errors import UserError
from gridmedal.robots.per_robot import fit_each, input_columns, predict_each
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import Action

Fitted = tuple[list[str], list[Any]]
"""The columns, and one estimator or one for each robot."""


def seeded(make: Callable[..., Any], arguments: dict[str, Any], seed: int) -> Any:
    """Every `random_state` in it follows the recipe's seed. Otherwise a comparison would miss the seed's luck."""
    estimator = make(**arguments)
    if not all(hasattr(type(estimator), method) for method in ("fit", "predict", "get_params")):
        raise UserError(
            f"estimator() of {make.__module__}.py returns {estimator!r:.60}. Return a scikit-learn classifier."
        )
    states = [name for name in estimator.get_params() if name.rpartition("__")[2] == "random_state"]
    return estimator.set_params(**{name: seed + arguments.get("random_state", 0) for name in states})


def fit_estimators(table: Table, labels: Array, new: Callable[[], Any], per_robot: bool) -> Fitted:
    def fit(inputs: Array, actions: Array) -> Any:
        estimator = new() if len(set(actions)) > 1 else DummyClassifier()
        estimator.fit(inputs.astype(np.float32), actions.astype(int))
        return estimator

    return input_columns(table), fit_each(table, labels, per_robot, fit)


def _probabilities(estimator: Any, inputs: Array) -> Array:
    probabilities = np.zeros((len(inputs), len(Action)))
    if hasattr(estimator, "predict_proba"):
        probabilities[:, estimator.classes_] = estimator.predict_proba(inputs)
        return probabilities
    actions = np.asarray(estimator.predict(inputs))
    if actions.shape != (len(inputs),) or not np.isin(actions, list(Action)).all():
        raise UserError(f"{estimator!r:.60} does not predict one action a row. Return a classifier.")
    return np.eye(len(Action))[actions.astype(int)]


def estimated_chances(fitted: Fitted, table: Table) -> Array:
    columns, estimators = fitted

    def by_estimator(number: int, inputs: Array) -> Array:
        return _probabilities(estimators[number], inputs.astype(np.float32))

    return predict_each(table, columns, len(estimators) > 1, by_estimator)
