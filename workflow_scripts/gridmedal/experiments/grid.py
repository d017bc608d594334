"""The recipes of a sweep: every combination of the values given for some keys."""

import copy
import json
import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import yaml

from gridmedal.common.signatures import as_written
from gridmedal.errors import UserError

MAX_TRIALS = 1000


def parse(words: Sequence[str]) -> dict[str, list[Any]]:
    """Read words like `epochs=10,20` or `sides=[64,96],[128]`."""
    grid: dict[str, list[Any]] = {}
    for word in words:
        key, _, values = word.partition("=")
        try:
            found = yaml.load(f"[{values}]", yaml.BaseLoader)  # As text, so that a feature group may be called `on`.
        except yaml.YAMLError:
            found = None
        if not key or not found or key in grid:
            raise UserError(
                f"'{word}' is not KEY=A,B, or repeats a key. Write it like epochs=10,20 or 'sides=[64],[96]'."
            )
        grid[key] = as_written(found)
    return grid


def combine(grid: Mapping[str, Sequence[Any]], repeats: int) -> list[dict[str, Any]]:
    if not grid or not all(isinstance(values, list | tuple | range) and values for values in grid.values()):
        raise UserError("A sweep needs at least one key, and a list of values for each, such as epochs=10,20.")
    if (count := math.prod(map(len, grid.values())) * repeats) > MAX_TRIALS:
        raise UserError(
            f"That grid has {count:,} trials, past the limit of {MAX_TRIALS:,}. Sweep fewer values at once."
        )
    distinct = [{json.dumps(value): value for value in values}.values() for values in grid.values()]
    return [dict(zip(grid, choice, strict=True)) for choice in product(*distinct)]


def nest(settings: Mapping[str, Any], base: Mapping[str, Any]) -> dict[str, Any]:
    """Turn dotted keys into changes to the recipe `base`. A number picks an item of a list, which is given whole."""
    changes: dict[str, Any] = {}
    for key, value in settings.items():
        place: Any = changes
        known: Any = base
        *parents, last = key.split(".")
        try:
            for part in parents:
                known = known[int(part)] if isinstance(known, list) else known.get(part, {})
                start = copy.deepcopy(known) if isinstance(known, list) else {}
                place = place[int(part)] if isinstance(place, list) else place.setdefault(part, start)
            place[int(last) if isinstance(place, list) else last] = copy.deepcopy(value)
        except (ValueError, IndexError, AttributeError, TypeError):
            raise UserError(f"The recipe has no key {key}. Check it against config.yaml.") from None
    return changes
