"""Predict without learning: the shortest actions are equally likely. Where there is no way, go straight on.

To check a change: `gridmedal compare robots --config robots_recipe=shortest_path`.
"""

from pathlib import Path

import numpy as np

from gridmedal.robots.model import Model
from gridmedal.robots.recipe import Rule
from gridmedal.robots.shortest import shortest_actions
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import Action


def fit(table: Table, labels: Array, recipe: Rule, resume: Path) -> Model:
    return Model()


def predict(model: Model, table: Table) -> Array:
    shortest = shortest_actions(table)
    chances = np.where(shortest.any(axis=1, keepdims=True), shortest, np.eye(len(Action))[table["direction"]])
    return chances / chances.sum(axis=1, keepdims=True)
