"""Read named columns of a CSV file, as text."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import IO, NamedTuple

from gridmedal.common.user_files import refuse_lfs_pointer
from gridmedal.errors import UserError

MAX_ROWS = 1_000_000
MAX_FIELD = 16 * 2**20
HEADER_WITHIN = 20
"""Lines searched for the header. Those above it are taken as titles."""


class Row(NamedTuple):
    place: str
    """File and line, for messages."""
    values: tuple[str, ...]


def _lines(file: IO[bytes], name: str, limit: int) -> Iterator[str]:
    """In bounded memory, whatever the file unpacks to."""
    text, size = io.TextIOWrapper(file, "utf-8-sig", newline=""), 0
    try:
        for number, line in enumerate(iter(lambda: text.readline(MAX_FIELD), ""), 1):
            size += len(line)
            if number == 1:
                refuse_lfs_pointer(line[:100].encode(), name)
            if len(line) == MAX_FIELD:
                raise UserError(f"{name}, line {number} is past the limit of {MAX_FIELD:,} characters. Check the file.")
            if number > MAX_ROWS + HEADER_WITHIN:
                raise UserError(f"{name} has more than {MAX_ROWS:,} rows, the limit. Split it.")
            if size > limit:
                raise UserError(f"{name} unpacks past the limit of {limit:,} bytes. Check that it is the right file.")
            yield line
    except UnicodeDecodeError:
        raise UserError(f"{name} is not UTF-8 text. Save it again as UTF-8.") from None


def _header(lines: Iterator[str], name: str, columns: Sequence[str]) -> tuple[int, str, list[str]]:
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


def stream_rows(
    file: IO[bytes], name: str, columns: Sequence[str], limit: int, may_be_empty: Sequence[str] = ()
) -> Iterator[Row]:
    csv.field_size_limit(MAX_FIELD)
    lines = _lines(file, name, limit)
    first, delimiter, header = _header(lines, name, columns)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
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
            yield Row(place, tuple(fields.get(column, "") for column in columns))
    except csv.Error as error:
        raise UserError(f"{name}, line {first + reader.line_num} is not valid CSV ({error}). Save it again.") from None


def read_table(content: bytes, name: str, columns: Sequence[str]) -> list[Row]:
    return list(stream_rows(io.BytesIO(content), name, columns, len(content)))


def by_id(rows: Sequence[Row]) -> dict[str, Row]:
    """Rows by their first value, which must be unique."""
    found: dict[str, Row] = {}
    for row in rows:
        if (earlier := found.setdefault(row.values[0], row)) is not row:
            raise UserError(f"{row.place} repeats the id '{row.values[0]}' of {earlier.place}. Remove one of them.")
    return found
