"""Fit boosted trees: one forest with the robot as a category, or one forest for each robot.

To check a change: `gridmedal compare robots --seeds 3 --config robots_recipe=trees`.
"""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from gridmedal.common.settings import Settings
from gridmedal.robots import forest
from gridmedal.robots.model import Model
from gridmedal.robots.per_robot import fit_each, input_columns, predict_each
from gridmedal.robots.table import Array, Table


class Trees(Settings):
    model: Literal["trees"]
    features: Annotated[tuple[str, ...], Field(min_length=1)] = ("published",)
    iterations: PositiveInt
    learning_rate: PositiveFloat = 0.1
    per_robot: bool = False
    seed: NonNegativeInt = 0


def fit(table: Table, labels: Array, recipe: Trees, resume: Path) -> Model:
    def grow(inputs: Array, actions: Array) -> dict[str, Array]:
        settings = {"max_iter": recipe.iterations, "learning_rate": recipe.learning_rate, "random_state": recipe.seed}
        return forest.grow(inputs, actions, categorical_first=True, **settings)

    model = Model({"columns": input_columns(table), "per_robot": recipe.per_robot})
    for number, trees in enumerate(fit_each(table, labels, recipe.per_robot, grow)):
        model.add(f"forest{number}", trees)
    return model


def predict(model: Model, table: Table) -> Array:
    def by_forest(number: int, inputs: Array) -> Array:
        return forest.probabilities(model.part(f"forest{number}"), inputs)

    return predict_each(table, model.facts["columns"], model.facts["per_robot"], by_forest)
