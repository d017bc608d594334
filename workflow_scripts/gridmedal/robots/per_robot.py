"""Fit one model to all robots, or one to each. The trees and the user's own models share this."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from gridmedal.common.progress import progress
from gridmedal.robots.model import feature_names, matrix, rows_of
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import ROBOTS, Action

Fitted = TypeVar("Fitted")


def input_columns(table: Table) -> list[str]:
    """List the robot's id, then the recipe's features."""
    return ["robot", *(name for name in feature_names(table) if name != "published.robot")]


def fit_each(table: Table, labels: Array, per_robot: bool, fit: Callable[[Array, Array], Fitted]) -> list[Fitted]:
    """Call `fit(inputs, labels)` once, or once for each robot. The inputs are (rows, columns)."""
    groups = [rows_of(robot, table) for robot in range(ROBOTS)] if per_robot else [np.arange(len(labels))]
    columns = input_columns(table)
    return [fit(matrix(table, columns, rows), labels[rows]) for rows in progress(groups, "models", len(groups))]


def predict_each(table: Table, columns: list[str], per_robot: bool, predict: Callable[[int, Array], Array]) -> Array:
    """Call `predict(number, inputs)` for the rows of each model. Return the probabilities, (rows, 6)."""
    numbers = table["robot"] if per_robot else np.zeros_like(table["robot"])
    probabilities = np.zeros((len(numbers), len(Action)))
    for number in np.unique(numbers):
        rows = np.flatnonzero(numbers == number)
        probabilities[rows] = predict(int(number), matrix(table, columns, rows))
    return probabilities
