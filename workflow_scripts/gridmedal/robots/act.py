"""Predict actions for any snapshots with a trained model."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from gridmedal.common import checkpoint, stored_model
from gridmedal.errors import UserError
from gridmedal.robots.data import snapshots as reading
from gridmedal.robots.data.probe import fixed_snapshots
from gridmedal.robots.derive import derived
from gridmedal.robots.kinds import chances_of, chances_on_the_cpu
from gridmedal.robots.model import Model, fingerprints
from gridmedal.robots.scoring import drawing, room_picture
from gridmedal.robots.table import Array, Table

ROOMS_SHOWN = 4


@dataclass(repr=False)
class Prediction:
    table: Table
    chances: Array
    """The probability of each action, (snapshots, 6)."""

    @property
    def actions(self) -> list[int]:
        return list(self.chances.argmax(axis=1).tolist())

    def __repr__(self) -> str:
        first = ", ".join(map(str, self.actions[:10])) + (", …" if len(self.chances) > 10 else "")
        return f"<actions for {len(self.chances):,} snapshots: {first}>"

    def _repr_html_(self) -> str:
        rows = range(min(len(self.chances), ROOMS_SHOWN))
        rooms = "".join(room_picture.as_html(drawing.scene(self.table, row, self.chances[row])) for row in rows)
        grid = "display: grid; gap: 1em; grid-template-columns: repeat(auto-fill, minmax(14em, 1fr))"
        return f'<p>The first {len(rows)} of {len(self.chances):,} snapshots:</p><div style="{grid}">{rooms}</div>'

    def draw(self, row: int) -> str:
        """One snapshot's room as text, with its sub-goal, path and probabilities."""
        if not 0 <= row < len(self.chances):
            raise UserError(f"There is no row {row}. Choose from 0 to {len(self.chances) - 1}.")
        return drawing.as_text(drawing.scene(self.table, row, self.chances[row]))


def _as_json(snapshot: Any) -> bytes:
    def plain(value: Any) -> Any:
        if not hasattr(value, "tolist"):
            raise UserError(f"A snapshot holds a {type(value).__name__}. Give numbers, text, lists or NumPy arrays.")
        return value.tolist()

    return json.dumps(snapshot, default=plain).encode()


def act(given: str | Path | Sequence[Mapping[str, Any]], path: Path) -> Prediction:
    """Predict for a JSON file or a list of snapshots, with the model at `path`."""
    if isinstance(given, str | Path):
        name, snapshots = str(given), reading.read(Path(given))
    else:
        name = "the list"
        snapshots = reading.parse([msgspec.Raw(_as_json(snapshot)) for snapshot in given], name)
    header, arrays = stored_model.load(path, "robots")
    kind, groups = header["recipe"]["model"], header["recipe"]["features"]
    expected = arrays.pop(checkpoint.CHECKS, None)
    model, fixed = Model(header["facts"], arrays), derived(fixed_snapshots(), groups, "probe")
    probe = fingerprints(fixed)
    if changed := [feature for feature, value in header["probe"].items() if probe.get(feature) != value]:
        raise UserError(f"{path} was trained on another {changed[0]} than this code computes. Train it again.")
    table = derived(snapshots, groups, name)
    try:
        if expected is not None:  # Version 1 did not store it.
            stored_model.require_same(chances_on_the_cpu(kind, model, fixed), expected, path)
        return Prediction(table, chances_of(kind, model, table))
    except (RuntimeError, KeyError, ValueError, TypeError, IndexError) as error:
        raise stored_model.other_code(path, f"does not fit its model ({error!r:.100})") from None
