"""Read a list of actions by the official grader's rules."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np

from gridmedal.errors import UserError
from gridmedal.robots.data.json_list import read_items
from gridmedal.robots.table import Array
from gridmedal.robots.world import Action

MAX_NESTING = 100
MAX_BYTES = 32 * 2**20


def _flattened(value: object, name: str | Path, depth: int = 0) -> Iterator[object]:
    if not isinstance(value, list):
        yield value
    elif depth == MAX_NESTING:
        raise UserError(f"{name} is nested more than {MAX_NESTING} lists deep. Give a flat list.")
    else:
        for item in value:
            yield from _flattened(item, name, depth + 1)


def checked_actions(values: list[object], count: int, name: str | Path) -> Array:
    """Nested lists are flattened. A wrong length, booleans, non-integers and values outside 0–5 are refused."""
    flat = list(_flattened(values, name))
    if len(flat) != count:
        raise UserError(f"{name} has {len(flat):,} actions for {count:,} snapshots. Give one for each, in order.")
    for row, value in enumerate(flat):
        if type(value) is not int or not 0 <= value < len(Action):
            raise UserError(f"{name}, row {row} (from 0): {value!r:.40} is not an action. Use the integers 0 to 5.")
    return np.array(flat, np.uint8)


def read_actions(path: Path, count: int) -> Array:
    try:
        values = [msgspec.json.decode(item) for item in read_items(path, "actions", MAX_BYTES)]
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"{path}: {error}. Use the integers 0 to 5.") from None
    return checked_actions(values, count, path)
