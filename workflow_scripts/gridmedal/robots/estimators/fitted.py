"""Fit a classifier to all robots, or one to each."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier

from gridmedal.common.progress import progress
from gridmedal.errors import UserError
from gridmedal.robots.model import feature_names, matrix, rows_of
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import ROBOTS, Action

Fitted = tuple[list[str], list[Any]]
"""The columns, and one estimator or one for each robot."""


def seeded(make: Callable[..., Any], arguments: dict[str, Any], seed: int) -> Any:
    """Every `random_state` in it follows the recipe's seed. Otherwise a comparison would miss the seed's luck."""
    estimator = make(**arguments)
    if not all(hasattr(estimator, method) for method in ("fit", "predict", "get_params")):
        raise UserError(
            f"estimator() of {make.__module__}.py returns {estimator!r:.60}. Return a scikit-learn classifier."
        )
    states = [name for name in estimator.get_params() if name.rpartition("__")[2] == "random_state"]
    return estimator.set_params(**{name: seed + arguments.get("random_state", 0) for name in states})


def fit_estimators(table: Table, labels: Array, new: Callable[[], Any], per_robot: bool) -> Fitted:
    columns = ["robot", *(name for name in feature_names(table) if name != "published.robot")]
    groups = [rows_of(robot, table) for robot in range(ROBOTS)] if per_robot else [np.arange(len(labels))]
    estimators = []
    for rows in progress(groups, "estimators", len(groups)):
        estimator = new() if len(set(labels[rows])) > 1 else DummyClassifier()
        estimator.fit(matrix(table, columns, rows).astype(np.float32), labels[rows].astype(int))
        estimators.append(estimator)
    return columns, estimators


def estimated_chances(fitted: Fitted, table: Table) -> Array:
    columns, estimators = fitted
    numbers = table["robot"] * (len(estimators) > 1)
    chances = np.zeros((len(numbers), len(Action)))
    for number in np.unique(numbers):
        rows, estimator = np.flatnonzero(numbers == number), estimators[number]
        inputs = matrix(table, columns, rows).astype(np.float32)
        if hasattr(estimator, "predict_proba"):
            chances[np.ix_(rows, estimator.classes_)] = estimator.predict_proba(inputs)
        else:
            actions = np.asarray(estimator.predict(inputs))
            if actions.shape != rows.shape or not np.isin(actions, list(Action)).all():
                raise UserError(f"{estimator!r:.60} does not predict one action a row. Return a classifier.")
            chances[rows, actions.astype(int)] = 1
    return chances
