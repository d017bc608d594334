"""Tables on the disk. Beside a split's own rows, each stage keeps the same columns for some fixed snapshots."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gridmedal.robots.table import Array, Table

FILE, PROBE = "table.parquet", "probe.parquet"


def _column(values: Array) -> pa.Array:
    return pa.array(values) if values.ndim == 1 else pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])


def save(folder: Path, table: Table, file: str = FILE) -> None:
    """Arrays are (rows,) or (rows, width)."""
    pq.write_table(pa.table({name: _column(values) for name, values in table.items()}), folder / file, 16_384)


def _array(column: pa.Array) -> Array:
    if pa.types.is_fixed_size_list(column.type):
        return _array(column.flatten()).reshape(len(column), -1)
    return column.to_numpy(zero_copy_only=False)


def load(folders: Iterable[Path], file: str = FILE) -> Table:
    """The columns of several tables about the same snapshots."""
    table = {}
    for folder in folders:
        stored = pq.ParquetFile(folder / file)
        for name in stored.schema_arrow.names:
            batches = stored.iter_batches(4096, columns=[name], use_threads=False)
            table[name] = np.concatenate([_array(batch[0]) for batch in batches])
    return table


def extend(out: Path, folders: Sequence[Path], compute: Callable[[Table], Table]) -> None:
    """Save the new columns of the split, and of the fixed snapshots."""
    for file in (FILE, PROBE):
        save(out, compute(load(folders, file)), file)
