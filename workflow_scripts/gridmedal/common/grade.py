"""One graded submission, and a table of many."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from gridmedal.errors import UserError

ROWS_SHOWN = 8
SHEET = ("rank", "score", "low", "high", "data", "split", "file", "valid", "note")


@dataclass(frozen=True)
class Grade:
    file: str
    data: str = ""
    split: str = ""
    score: float | None = None
    interval: tuple[float, float] | None = None
    note: str = ""
    valid: bool = True


def printable(text: str) -> str:
    """A file's name or contents must not steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


class Grades(list[Grade]):
    """A list that displays as a table."""

    def __repr__(self) -> str:
        lines = as_table(self).splitlines()
        return "\n".join(lines[:ROWS_SHOWN] + ([f"… {len(self)} in all"] if lines[ROWS_SHOWN:] else []))

    def _repr_html_(self) -> str:
        return f"<pre>{escape(as_table(self))}</pre>"


def rank(grades: Sequence[Grade]) -> Grades:
    return Grades(
        sorted(grades, key=lambda grade: (not grade.valid, grade.score is None, grade.split, -(grade.score or 0)))
    )


def _place_of(grade: Grade, grades: Sequence[Grade]) -> int | None:
    """Ranks count within a split, and equal scores share one."""
    if grade.score is None:
        return None
    return 1 + sum(other.split == grade.split and (other.score or 0) > grade.score for other in grades)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def as_table(grades: Sequence[Grade]) -> str:
    rows = [("rank", "score", "95 % interval", "data", "split", "file", "")]
    for grade in grades:
        shown = ("-", "-", "-")
        if grade.score is not None and grade.interval:
            shown = (str(_place_of(grade, grades)), f"{grade.score:.4f}", "{:.4f} to {:.4f}".format(*grade.interval))
        note = grade.note if grade.valid else f"REJECTED: {grade.note}"
        rows.append((*shown, grade.data or "-", grade.split or "-", grade.file, note))
    return aligned(rows)


def _as_text(text: str) -> str:
    """A spreadsheet would take it for a formula, or a number."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@")) or text.replace(".", "").isdigit() else text


def as_sheet(grades: Sequence[Grade]) -> bytes:
    """With a byte-order mark, or Excel garbles accented names."""
    text = io.StringIO()
    csv.writer(text).writerow(SHEET)
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for grade in grades:
        figures = (_place_of(grade, grades), grade.score, *(grade.interval or (None, None)))
        writer.writerow((*figures, grade.data, grade.split, _as_text(grade.file), grade.valid, _as_text(grade.note)))
    return text.getvalue().encode("utf-8-sig")


def is_sheet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline(200).rstrip() == ",".join(SHEET).encode("utf-8-sig")


def submission_files(given: Sequence[Path], suffixes: tuple[str, ...]) -> list[Path]:
    """Replace each folder by the submissions anywhere inside it. A folder without any stays, to be reported."""
    files = []
    for path in given:
        inside = []
        for file in sorted(path.rglob("*")):
            is_litter = any(part.startswith((".", "__MACOSX", "~$")) for part in file.relative_to(path).parts)
            if file.suffix.lower() in suffixes and file.is_file() and not is_litter and not is_sheet(file):
                inside.append(file)
        files += inside or [path]
    return list(dict.fromkeys(files))


def grade_or_reject(file: Path, grade: Callable[[Path], Grade]) -> Grade:
    try:
        if file.is_dir():
            raise UserError(f"{file} holds no submission for this task. Check the folder, and --data.")
        return grade(file)
    except (UserError, OSError) as error:
        return Grade(str(file), note=str(error), valid=False)
