"""Parse each mission's text into its family, its phrasing, and the objects X and Y.

To check a change: `pytest tests/robots/data`, then `gridmedal compare robots --seeds 3`.
"""

import re
from pathlib import Path

import numpy as np

from gridmedal.errors import UserError
from gridmedal.robots.table import Table, refuse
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

VERBS = {
    Family.GO: {"go": 0, "approach": 1, "move": 2, "find": 3, "walk": 0, "head": 0, "navigate": 0, "stand": 3},
    Family.PICK: {"pick up": 4, "take": 5, "grab": 6, "collect": 7, "pick": 4},
    Family.PUT: {"put": 8, "place": 10, "move": 11},
}
"""A new combination counts as the listed phrasing that is nearest to it, so that every stored model can take it."""
_OBJECT = re.compile(
    rf"\b(?:(?:the|an?) )?({'|'.join(COLOURS)}) ({'|'.join(thing.name.lower() for thing in OBJECTS)})\b"
)
_BESIDE = "next to|beside|adjacent to|near"
_SENTENCES = {
    Family.GO: re.compile(rf"(\w+)(?: (?:to|towards?|up to|over to|{_BESIDE}))? X(?: and stand (?:{_BESIDE}) it)?"),
    Family.PICK: re.compile(r"(pick up|\w+)(?: up)? X(?: up)?"),
    Family.PUT: re.compile(rf"(\w+) X ({_BESIDE}) Y"),
}


def _phrasing(template: str) -> int | None:
    for family, sentence in _SENTENCES.items():
        match = sentence.fullmatch(template)
        if not match or match[1] not in VERBS[family] or template == "move X":  # Move it, or move to it?
            continue
        verb = match[1]
        if family == Family.PUT:
            # The contest has "place" only with "beside", and "move" only with "next to". Any other pair is a "put".
            if match[2] == "beside" and verb != "place":
                return list(PHRASINGS).index("put the X beside the Y")
            if match[2] != "beside" and verb == "place":
                return list(PHRASINGS).index("put the X next to the Y")
        return VERBS[family][verb]
    return None


def parse_mission(text: str) -> tuple[int, ...] | None:
    """The values of `COLUMNS`, or None if the text is not a known verb with its objects and their relation."""
    tidy = " ".join(text.lower().replace(",", " ").split()).rstrip(".! ").replace("gray", "grey")
    phrasing = _phrasing(_OBJECT.sub("Y", _OBJECT.sub("X", tidy, count=1)))
    if phrasing is None:
        return None
    named = [(Thing[thing.upper()], COLOURS.index(colour)) for colour, thing in _OBJECT.findall(tidy)]
    x, y = named[0], named[1] if len(named) > 1 else (0, 0)
    return list(PHRASINGS.values())[phrasing], phrasing, *x, *y


def compute(table: Table, name: str | Path) -> Table:
    parsed = {text: parse_mission(text) for text in set(table["mission"])}
    rows = [parsed[text] for text in table["mission"]]
    if None in rows:
        row = rows.index(None)
        raise UserError(
            f"{name}, row {row} (from 0), field `mission`: {table['mission'][row]!r} is not understood. "
            "It needs a known verb, each object with its colour, and for two objects 'next to' or 'beside'. "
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
