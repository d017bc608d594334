"""Write a simulated data set in the published layout."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from gridmedal.robots.simulator.episodes import draw
from gridmedal.robots.simulator.followers import Follower
from gridmedal.robots.simulator.rooms import KEY, ROBOT, Array, Rooms
from gridmedal.robots.simulator.settings import Simulation

SENTENCES = (
    *("go to the {x}", "approach the {x}", "move toward the {x}", "find the {x} and stand next to it"),
    *("pick up the {x}", "take the {x}", "grab the {x}", "collect the {x}"),
    *("put the {x} next to the {y}", "put the {x} beside the {y}"),
    *("place the {x} beside the {y}", "move the {x} next to the {y}"),
)
NAMES = {
    (KEY + kind) * 10 + colour: f"{adjective} {noun}"
    for kind, noun in enumerate(("key", "ball", "box"))
    for colour, adjective in enumerate(("red", "green", "blue", "purple", "yellow", "grey"))
}


def snapshots(rooms: Rooms) -> Iterator[dict[str, object]]:
    cells = rooms.cells.copy()
    cells[np.arange(len(rooms)), rooms.place] = ROBOT * 10
    images = np.stack(np.divmod(cells, 10), axis=-1).reshape(-1, 8, 8, 2)
    for row, image in enumerate(images):
        yield {
            "robot_id": int(rooms.robot[row]),
            "image": image.tolist(),
            "direction": int(rooms.direction[row]),
            "mission": SENTENCES[rooms.phrasing[row]].format(x=NAMES[rooms.x[row]], y=NAMES[rooms.y[row]]),
            "carrying": divmod(int(rooms.held[row]), 10) if rooms.held[row] else None,
        }


def _write(folder: Path, rooms: Rooms, labels: Array) -> None:
    folder.mkdir(parents=True)
    rows = [msgspec.Raw(msgspec.json.encode(snapshot)) for snapshot in snapshots(rooms)]
    (folder / "observations.json").write_bytes(msgspec.json.encode(rows))
    folder.with_name(f"{folder.name}_answers.json").write_text(json.dumps(labels.tolist()))


def run(out: Path, simulation: Simulation, kind: Literal["practice", "simulated"]) -> None:
    family: Callable[[int, np.random.RandomState], Any] = Follower
    if simulation.family == "imitators":
        from gridmedal.robots.simulator.imitators import Imitator  # Only they need torch, which is slow to import.

        family = Imitator
    robots = [family(robot, np.random.RandomState([simulation.seed, 0, robot])) for robot in range(6)]
    splits = [
        ("public", "train", simulation.train_rows, simulation.rows_per_episode),
        ("private", "test_leaderboard_a", simulation.test_rows, 1),
        ("private", "test_leaderboard_b", simulation.test_rows, 1),
    ]
    best_possible = {}
    for number, (folder, split, rows, per_episode) in enumerate(splits, 1):
        random = np.random.RandomState([simulation.seed, number])
        parts = [draw(robot, len(range(robot, rows, 6)), per_episode, random)[0] for robot in range(6)]
        chances = np.concatenate([robot.chances(part) for robot, part in zip(robots, parts, strict=True)])
        labels = (chances.cumsum(axis=1) > random.rand(rows, 1) * chances.sum(axis=1)[:, None]).argmax(axis=1)
        rooms, order = Rooms.joined(parts), random.permutation(rows)
        _write(out / folder / split, rooms[order], labels[order])
        foreseen = chances.argmax(axis=1) == labels
        best_possible[split] = round(100 * float(np.mean([foreseen[rooms.robot == r].mean() for r in range(6)])), 4)
    marker = {
        "data": kind,
        "simulation": simulation.model_dump(),
        "robots": [robot.description for robot in robots],
        "best_possible": best_possible,
    }
    (out / "gridmedal.json").write_text(json.dumps(marker, indent=2))
