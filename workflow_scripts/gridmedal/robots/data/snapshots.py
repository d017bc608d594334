"""Read and validate snapshots."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta

from gridmedal.errors import UserError
from gridmedal.robots.data.columns import as_table
from gridmedal.robots.data.json_list import read_items
from gridmedal.robots.table import Table, refuse
from gridmedal.robots.world import COLOURS, MOVES, PORTABLE, ROBOTS, SIZE, Thing

MAX_MISSION = 1000
Code = Annotated[int, Meta(ge=0, le=255)]
Cell = tuple[Code, Code]
Side = Meta(min_length=SIZE, max_length=SIZE)


class Snapshot(msgspec.Struct):
    robot_id: Annotated[int, Meta(ge=0, lt=ROBOTS)]
    image: Annotated[list[Annotated[list[Cell], Side]], Side]
    direction: Annotated[int, Meta(ge=0, lt=len(MOVES))]
    mission: Annotated[str, Meta(max_length=MAX_MISSION)]
    carrying: Cell | None


def _check(table: Table, name: str | Path) -> None:
    things, colours, held = table["things"], table["colours"], table["held_thing"]
    border = np.pad(np.zeros((SIZE - 2, SIZE - 2), bool), 1, constant_values=True).ravel()
    refuse(~np.isin(things, list(Thing)), name, "image", "the object is not one of 1, 2, 5, 6, 7, 10 and 11")
    refuse(colours >= len(COLOURS), name, "image", "the colour is not 0 to 5")
    refuse(border & (things != Thing.WALL), name, "image", "the border must be wall")
    refuse((things == Thing.ROBOT).sum(axis=1) != 1, name, "image", "there must be exactly one robot")
    portable = np.isin(held, PORTABLE) & (table["held_colour"] < len(COLOURS))
    refuse(table["holds"] & ~portable, name, "carrying", "it must be null, or a key, ball, box or token and its colour")


def _decoded(items: list[msgspec.Raw], name: str | Path) -> Iterator[Snapshot]:
    decoder = msgspec.json.Decoder(Snapshot, strict=False)
    for row, item in enumerate(items):
        try:
            yield decoder.decode(item)
        except msgspec.DecodeError as error:
            raise UserError(f"{name}, row {row} (from 0): {error}. Correct that snapshot.") from None


def parse(items: list[msgspec.Raw], name: str | Path) -> Table:
    if not items:
        raise UserError(f"{name} holds no snapshots. Give a list with at least one.")
    table = as_table(_decoded(items, name))
    _check(table, name)
    return table


def read(path: Path) -> Table:
    return parse(read_items(path, "snapshots"), path)
