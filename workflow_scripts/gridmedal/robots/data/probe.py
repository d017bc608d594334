"""Fixed snapshots. A model keeps what the code made of them, and so notices when that code has changed."""

import msgspec
import numpy as np

from gridmedal.robots.data import snapshots
from gridmedal.robots.table import Table
from gridmedal.robots.world import COLOURS, OBJECTS, ROBOTS, SIZE, Thing

PROBE_ROWS = 120


def made_up_snapshot(number: int) -> dict[str, object]:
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


def fixed_snapshots() -> Table:
    return snapshots.parse([msgspec.Raw(msgspec.json.encode(made_up_snapshot(n))) for n in range(PROBE_ROWS)], "probe")
