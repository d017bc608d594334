"""Boosted trees: one forest with the robot as a category, or one for each robot."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from gridmedal.common.progress import progress
from gridmedal.common.settings import Settings
from gridmedal.robots import forest
from gridmedal.robots.model import Model, feature_names, matrix, rows_of
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import ROBOTS, Action


class Trees(Settings):
    model: Literal["trees"]
    features: Annotated[tuple[str, ...], Field(min_length=1)] = ("published",)
    iterations: PositiveInt
    learning_rate: PositiveFloat = 0.1
    per_robot: bool = False
    seed: NonNegativeInt = 0


def fit(table: Table, labels: Array, recipe: Trees, resume: Path) -> Model:
    columns = ["robot", *(name for name in feature_names(table) if name != "published.robot")]
    model = Model({"columns": columns, "per_robot": recipe.per_robot})
    groups = [rows_of(robot, table) for robot in range(ROBOTS)] if recipe.per_robot else [np.arange(len(labels))]
    for number, rows in enumerate(progress(groups, "forests", len(groups))):
        settings = {"max_iter": recipe.iterations, "learning_rate": recipe.learning_rate, "random_state": recipe.seed}
        model.add(f"forest{number}", forest.grow(matrix(table, columns, rows), labels[rows], True, **settings))
    return model


def predict(model: Model, table: Table) -> Array:
    numbers = table["robot"] * model.facts["per_robot"]
    chances = np.zeros((len(numbers), len(Action)))
    for number in np.unique(numbers):
        rows = numbers == number
        chances[rows] = forest.probabilities(model.part(f"forest{number}"), matrix(table, model.facts["columns"], rows))
    return chances
