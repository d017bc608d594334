"""What every kind of model fits to, and what it returns."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gridmedal.robots.table import Array, Table


@dataclass
class Model:
    """All that prediction needs: JSON values and arrays."""

    facts: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, Array] = field(default_factory=dict)

    def add(self, part: str, arrays: dict[str, Array]) -> None:
        self.arrays |= {f"{part}/{name}": array for name, array in arrays.items()}

    def part(self, part: str) -> dict[str, Array]:
        return {name.removeprefix(f"{part}/"): a for name, a in self.arrays.items() if name.startswith(f"{part}/")}


def feature_names(table: Table, group: str = "") -> list[str]:
    """Feature columns are named GROUP.NAME."""
    return [name for name in table if "." in name and name.startswith(group)]


def matrix(table: Table, names: list[str], rows: Array | slice = slice(None)) -> Array:
    return np.column_stack([table[name][rows] for name in names])


def rows_of(robot: int, table: Table) -> Array:
    """The rows that a robot's own model learns from: its own, or all if it has none."""
    own = np.flatnonzero(table["robot"] == robot)
    return own if len(own) else np.arange(len(table["robot"]))


def fingerprints(table: Table) -> dict[str, str]:
    """Of each feature, so that no model is fed others than it learnt from."""
    rounded = {name: table[name].astype("<f8").round(4) + 0.0 for name in feature_names(table)}
    return {name: hashlib.sha256(values.tobytes()).hexdigest()[:8] for name, values in rounded.items()}
