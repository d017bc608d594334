"""Every table of some snapshots in one go, outside the workflow."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from gridmedal.robots import missions, subgoals
from gridmedal.robots.data import snapshots
from gridmedal.robots.stages import features
from gridmedal.robots.table import Table
from gridmedal.robots.world import COLOURS, OBJECTS, ROBOTS, SIZE, Thing

PROBE_ROWS = 120


def derived(table: Table, groups: Sequence[str], name: str | Path) -> Table:
    table = table | missions.compute(table, name)
    table |= subgoals.compute(table)
    return table | {column: values for group in groups for column, values in features.compute(group, table).items()}


def _probe_snapshot(number: int) -> dict[str, object]:
    random = np.random.RandomState(number)
    kinds = [(int(thing), colour) for thing in OBJECTS for colour in range(len(COLOURS))]
    x, y, *others = (kinds[index] for index in random.permutation(len(kinds))[:8])
    holds = random.rand() < 0.3
    tokens = [(int(Thing.TOKEN), colour) for colour in range(len(COLOURS)) if random.rand() < 0.5]
    things = [(int(Thing.ROBOT), 0), y, *others, *tokens, *([] if holds else [x])]
    floor = np.array(things + [(Thing.EMPTY, 0)] * ((SIZE - 2) ** 2 - len(things)))
    image = np.full((SIZE, SIZE, 2), (Thing.WALL, 0))
    image[1:-1, 1:-1] = random.permutation(floor).reshape(SIZE - 2, SIZE - 2, 2)
    x_words, y_words = (f"{COLOURS[colour]} {Thing(thing).name.lower()}" for thing, colour in (x, y))
    mission = (f"go to the {x_words}", f"take the {x_words}", f"put the {x_words} beside the {y_words}")[number % 3]
    return {
        "robot_id": random.randint(ROBOTS),
        "image": image.tolist(),
        "direction": random.randint(4),
        "mission": mission,
        "carrying": x if holds else None,
    }


def feature_probe(groups: Sequence[str]) -> dict[str, str]:
    """A fingerprint of what the code computes for each feature, so that no model is fed others than it learnt from."""
    items = [msgspec.Raw(msgspec.json.encode(_probe_snapshot(number))) for number in range(PROBE_ROWS)]
    table = derived(snapshots.parse(items, "probe"), groups, "probe")
    rounded = {name: values.astype("<f8").round(4) + 0.0 for name, values in table.items() if "." in name}
    return {name: hashlib.sha256(values.tobytes()).hexdigest()[:8] for name, values in rounded.items()}
