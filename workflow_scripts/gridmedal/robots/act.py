"""Predict actions for any snapshots with a trained model."""

from dataclasses import dataclass
from pathlib import Path

from gridmedal.common import checkpoint
from gridmedal.errors import UserError
from gridmedal.robots.data.probe import derived, feature_probe
from gridmedal.robots.scoring import drawing
from gridmedal.robots.stages.predict import chances_of
from gridmedal.robots.table import Array, Table


@dataclass
class Prediction:
    table: Table
    chances: Array
    """Of each action, (snapshots, 6)."""

    @property
    def actions(self) -> list[int]:
        return list(self.chances.argmax(axis=1).tolist())

    def draw(self, row: int) -> str:
        """One snapshot's room as text, with its sub-goal, path and probabilities."""
        if not 0 <= row < len(self.chances):
            raise UserError(f"There is no row {row}. Choose from 0 to {len(self.chances) - 1}.")
        return drawing.as_text(drawing.scene(self.table, row, self.chances[row]))


def act(snapshots: Table, name: str | Path, model: Path) -> Prediction:
    header, arrays = checkpoint.load(model, "robots")
    groups = header["recipe"]["features"]
    probe = feature_probe(groups)
    if changed := [feature for feature, value in header["probe"].items() if probe.get(feature) != value]:
        raise UserError(f"{model} was trained on another {changed[0]} than this code computes. Train it again.")
    table = derived(snapshots, groups, name)
    return Prediction(table, chances_of(header, arrays, table))
