"""Tables of snapshots: named arrays with one row a snapshot."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridmedal.errors import UserError
from gridmedal.robots.world import SIZE

Array = NDArray[Any]
Table = dict[str, Array]


def take(table: Table, rows: Array | slice) -> Table:
    return {name: values[rows] for name, values in table.items()}


def refuse(faulty: Array, name: str | Path, field: str, problem: str) -> None:
    """Report the first true entry of (rows,) or (rows, cells)."""
    if faulty.any():
        row, *cell = np.argwhere(faulty)[0]
        where = "[{}][{}]".format(*divmod(cell[0], SIZE)) if cell else ""
        raise UserError(f"{name}, row {row} (from 0), field `{field}{where}`: {problem}. Correct that snapshot.")
