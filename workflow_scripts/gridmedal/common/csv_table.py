"""Read named columns of a CSV file, as text."""

import csv
import io
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from gridmedal.common.user_files import as_text, refuse_lfs_pointer
from gridmedal.errors import UserError

MAX_ROWS = 1_000_000
MAX_FIELD = 16 * 2**20
HEADER_WITHIN = 20
"""Lines searched for the header. Those above it are taken as titles."""


class Row(NamedTuple):
    place: str
    """File and line, for messages."""
    values: tuple[str, ...]


def _header(lines: io.StringIO, name: str, columns: Sequence[str]) -> tuple[int, str, list[str]]:
    """Read up to the header, and return its line number, delimiter and names."""
    for number, line in enumerate(islice(lines, HEADER_WITHIN), 1):
        try:
            delimiter = csv.Sniffer().sniff(line[:4096].replace('"', ""), ",;\t|").delimiter
            header = [
                cell.strip().lower() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            ]
        except csv.Error:
            continue
        if set(columns) <= set(header):
            if repeated := [column for column in columns if header.count(column) > 1]:
                raise UserError(f"{name}, line {number}: the column '{repeated[0]}' appears twice. Keep one.")
            return number, delimiter, header
    raise UserError(f"{name} has no header with the columns {' and '.join(columns)}. Put one on its first line.")


def read_table(content: bytes, name: str, columns: Sequence[str], may_be_empty: Sequence[str] = ()) -> list[Row]:
    refuse_lfs_pointer(content, name)
    if content.count(b"\n") > MAX_ROWS + HEADER_WITHIN:
        raise UserError(f"{name} has more than {MAX_ROWS:,} rows, the limit. Split it.")
    csv.field_size_limit(MAX_FIELD)
    lines = io.StringIO(as_text(content, name), newline="")
    first, delimiter, header = _header(lines, name, columns)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = []
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if not any(cells):
                continue
            place = f"{name}, line {first + reader.line_num}"
            if any(cells[len(header) :]):
                raise UserError(f"{place} has more fields than the header. Quote values that hold '{delimiter}'.")
            fields = dict(zip(header, cells, strict=False))
            for column in columns:
                if not fields.get(column) and column not in may_be_empty:
                    raise UserError(f"{place} has no value for '{column}'. Fill it in, or remove the row.")
            rows.append(Row(place, tuple(fields.get(column, "") for column in columns)))
    except csv.Error as error:
        raise UserError(f"{name}, line {first + reader.line_num} is not valid CSV ({error}). Save it again.") from None
    return rows


def by_id(rows: Sequence[Row]) -> dict[str, Row]:
    """Rows by their first value, which must be unique."""
    found: dict[str, Row] = {}
    for row in rows:
        if (earlier := found.setdefault(row.values[0], row)) is not row:
            raise UserError(f"{row.place} repeats the id '{row.values[0]}' of {earlier.place}. Remove one of them.")
    return found
