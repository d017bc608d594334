"""Tables of snapshots: named arrays with one row a snapshot, stored as parquet."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

Array = NDArray[Any]
Table = dict[str, Array]
FILE = "table.parquet"


def _column(values: Array) -> pa.Array:
    return pa.array(values) if values.ndim == 1 else pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])


def save(folder: Path, table: Table) -> None:
    """Arrays are (rows,) or (rows, width)."""
    pq.write_table(pa.table({name: _column(values) for name, values in table.items()}), folder / FILE, 16_384)


def _array(column: pa.Array) -> Array:
    if pa.types.is_fixed_size_list(column.type):
        return _array(column.flatten()).reshape(len(column), -1)
    return column.to_numpy(zero_copy_only=False)


def load(folders: Iterable[Path]) -> Table:
    """The columns of several tables about the same snapshots."""
    table = {}
    for folder in folders:
        file = pq.ParquetFile(folder / FILE)
        for name in file.schema_arrow.names:
            batches = file.iter_batches(4096, columns=[name], use_threads=False)
            table[name] = np.concatenate([_array(batch[0]) for batch in batches])
    return table


def take(table: Table, rows: Array | slice) -> Table:
    return {name: values[rows] for name, values in table.items()}
