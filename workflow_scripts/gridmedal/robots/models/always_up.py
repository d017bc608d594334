"""The official baseline."""

from pathlib import Path

import numpy as np

from gridmedal.robots.model import Model
from gridmedal.robots.recipe import Rule
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import Action


def fit(table: Table, labels: Array, recipe: Rule, resume: Path) -> Model:
    return Model()


def predict(model: Model, table: Table) -> Array:
    return np.eye(len(Action))[np.full(len(table["robot"]), Action.UP)]
