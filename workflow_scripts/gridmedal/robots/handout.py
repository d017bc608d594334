"""A Robot Chasing contest for a class."""

import json
from pathlib import Path

import msgspec
import numpy as np

from gridmedal.common.handout_folders import emptied_on_failure
from gridmedal.errors import UserError
from gridmedal.robots import missions
from gridmedal.robots.data import snapshots
from gridmedal.robots.data.actions import read_actions
from gridmedal.robots.data.json_list import read_items
from gridmedal.robots.data.layout import SNAPSHOTS, TEST_SPLITS, Layout
from gridmedal.robots.data.origin import data_kind
from gridmedal.robots.data.sources import in_the_contests_form
from gridmedal.robots.rooms import HOLDOUT_SHARE, held_out, room_numbers
from gridmedal.robots.table import Array, Table

README = """# Robot Chasing

Six robots, each in a 6×6 room inside a wall. Given one snapshot, predict the robot's next action.

- `train/observations.json` has {train} snapshots, and `train/labels.json` the action taken in each.
- `test_public/observations.json` has the {test} snapshots to predict.

| field | value |
| --- | --- |
| `robot_id` | 0 to 5 |
| `image` | 8×8×2: `[row][column]` is `[object, colour]`. Objects: 1 empty, 2 wall, 5 key, 6 ball, 7 box, 10 robot, 11 token. Colours, from 0: red, green, blue, purple, yellow, grey |
| `direction` | 0 up, 1 down, 2 left, 3 right |
| `mission` | what the robot is to do, in English |
| `carrying` | `null`, or `[object, colour]` |

Actions 0 to 3 move in those directions, 4 picks up and 5 drops.

**Metric.** Each robot's accuracy, averaged over the robots, times 100.

**Format.** One JSON list of integers from 0 to 5, in the order of the test snapshots, like `sample_predictions.json`.
Save it as UTF-8 without a byte-order mark.
"""  # noqa: E501
CREDIT = "\nThe data is from IOAI 2026, by its scientific committees, under CC BY 4.0. It has been split anew.\n"


def _read(layout: Layout, split: str) -> Table:
    path, answers = layout.snapshots(split), layout.answers(split)
    if not path or not answers:
        raise layout.lacks(split, labels=bool(path))
    items = read_items(path, "snapshots")
    table = snapshots.parse(items, path)
    # Through the schema, which drops any further field: that might be the answer.
    decoder = msgspec.json.Decoder(snapshots.Snapshot, strict=False)
    texts = np.array([msgspec.json.encode(decoder.decode(item)) for item in items], dtype=object)
    return table | missions.compute(table, path) | {"json": texts, "label": read_actions(answers, len(items))}


def _write(folder: Path, table: Table, rows: Array, labelled: bool) -> None:
    folder.mkdir()
    (folder / SNAPSHOTS).write_bytes(b"[" + b",".join(table["json"][rows]) + b"]")
    if labelled:
        (folder / "labels.json").write_text(json.dumps(table["label"][rows].tolist()))


def hand_out(data: str | Path, students: Path, key: Path) -> dict[str, int]:
    layout = Layout(in_the_contests_form(data))
    kind = data_kind(layout)
    with emptied_on_failure(students, key, kind):
        return _split_into(layout, kind, students, key)


def _split_into(layout: Layout, kind: str, students: Path, key: Path) -> dict[str, int]:
    labelled = [split for split in TEST_SPLITS if layout.snapshots(split) and layout.answers(split)]
    parts = [_read(layout, split) for split in ("train", *labelled[-1:])]
    table = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    rooms, offered = room_numbers(table), len(parts[0]["label"])
    if labelled:
        test = np.arange(offered, len(rooms))
    else:  # One snapshot a room, since the next one of an episode would show the action.
        held = np.random.default_rng().permutation(
            np.flatnonzero(held_out(table["robot"], rooms, HOLDOUT_SHARE, seed=0))
        )
        test = np.sort(held[np.unique(rooms[held], return_index=True)[1]])
        offered -= len(test)
    train = np.flatnonzero(~np.isin(rooms, rooms[test]))
    if not len(test) or not len(train):
        raise UserError(f"{layout.root} has too few different rooms to split. Give more rows.")
    _write(students / "train", table, train, labelled=True)
    _write(students / "test_public", table, test, labelled=False)
    _write(key / "test_public", table, test, labelled=True)
    (students / "sample_predictions.json").write_text(json.dumps([0] * len(test)))
    readme = README.format(train=f"{len(train):,}", test=f"{len(test):,}")
    if kind == "official":
        readme += CREDIT
    (students / "README.md").write_text(readme, "utf-8")
    return {"train": len(train), "test": len(test), "left_out": offered - len(train)}
