"""From a mission's text to its family, phrasing and the objects X and Y."""

import re
from pathlib import Path

import numpy as np

from gridmedal.errors import UserError
from gridmedal.robots.data.snapshots import refuse
from gridmedal.robots.table import Table
from gridmedal.robots.world import COLOURS, OBJECTS, Family, Thing

PHRASINGS = {
    "go to the X": Family.GO,
    "approach the X": Family.GO,
    "move toward the X": Family.GO,
    "find the X and stand next to it": Family.GO,
    "pick up the X": Family.PICK,
    "take the X": Family.PICK,
    "grab the X": Family.PICK,
    "collect the X": Family.PICK,
    "put the X next to the Y": Family.PUT,
    "put the X beside the Y": Family.PUT,
    "place the X beside the Y": Family.PUT,
    "move the X next to the Y": Family.PUT,
}
COLUMNS = ("family", "phrasing", "x_thing", "x_colour", "y_thing", "y_colour")
"""Without a Y, its thing and colour are 0."""

_OBJECT = re.compile(rf"\b({'|'.join(COLOURS)}) ({'|'.join(thing.name.lower() for thing in OBJECTS)})\b")


def parse_mission(text: str) -> tuple[int, ...] | None:
    """The values of `COLUMNS`, or None if the text is not one of the twelve phrasings."""
    tidy = " ".join(text.lower().split()).removesuffix(".").rstrip().replace("gray", "grey")
    template = _OBJECT.sub("Y", _OBJECT.sub("X", tidy, count=1))
    if template not in PHRASINGS:
        return None
    named = [(Thing[thing.upper()], COLOURS.index(colour)) for colour, thing in _OBJECT.findall(tidy)]
    x, y, *_ = *named, (0, 0)
    return PHRASINGS[template], list(PHRASINGS).index(template), *x, *y


def compute(table: Table, name: str | Path) -> Table:
    parsed = {text: parse_mission(text) for text in set(table["mission"])}
    rows = [parsed[text] for text in table["mission"]]
    if None in rows:
        row = rows.index(None)
        raise UserError(
            f"{name}, row {row} (from 0), field `mission`: {table['mission'][row]!r} is none of the twelve phrasings. "
            "Write it like 'go to the red ball' or 'put the blue key next to the grey box'."
        )
    missions: Table = dict(zip(COLUMNS, np.array(rows, np.uint8).T.copy(), strict=True))
    sought = {
        "the robot's token": (np.full_like(table["robot"], Thing.TOKEN), table["robot"]),
        "the mission's first object": (missions["x_thing"], missions["x_colour"]),
        "the mission's second object": (missions["y_thing"], missions["y_colour"]),
    }
    for what, (thing, colour) in sought.items():
        copies = ((table["things"] == thing[:, None]) & (table["colours"] == colour[:, None])).sum(axis=1)
        refuse(copies > 1, name, "image", f"{what} is there more than once")
    return missions
