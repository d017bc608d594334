"""Call a group of features, ours or the user's."""

from collections.abc import Callable

import numpy as np

from gridmedal.common import own_files
from gridmedal.errors import UserError
from gridmedal.robots.table import Table

Compute = Callable[[Table], Table]


def group_function(group: str) -> Compute:
    return own_files.function(own_files.ours_or_own("gridmedal.robots.features", group), "compute")


def group_columns(group: str, compute: Compute, table: Table) -> Table:
    """Named GROUP.NAME, each (rows,) or (rows, width)."""
    features, rows = compute(dict(table)), len(table["robot"])
    if not hasattr(features, "items") or not len(features):
        raise UserError(f"compute() of {group}.py must return a dict of arrays, such as {{'name': values}}.")
    columns = {f"{group}.{name}": np.asarray(values) for name, values in features.items()}
    for name, values in columns.items():
        if values.shape[:1] != (rows,) or values.dtype.kind not in "biuf":
            raise UserError(
                f"{group}.py returns {name} as {values.dtype} of the shape {values.shape}. "
                f"It must be numbers, with a row for each of the {rows} snapshots."
            )
    return {name: values.reshape(rows, -1) if values.ndim > 2 else values for name, values in columns.items()}
