"""One graded submission, and a table of many."""

from collections.abc import Sequence
from dataclasses import dataclass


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


def ranked(grades: Sequence[Grade]) -> list[Grade]:
    return sorted(grades, key=lambda grade: (not grade.valid, grade.score is None, grade.split, -(grade.score or 0)))


def as_table(grades: Sequence[Grade]) -> str:
    """Ranks count within a split, and equal scores share one."""
    rows = [("rank", "score", "95 % interval", "data", "split", "file", "")]
    for grade in grades:
        shown = ("-", "-", "-")
        if grade.score is not None and grade.interval:
            rank = 1 + sum(other.split == grade.split and (other.score or 0) > grade.score for other in grades)
            shown = (str(rank), f"{grade.score:.4f}", "{:.4f} to {:.4f}".format(*grade.interval))
        note = grade.note if grade.valid else f"REJECTED: {grade.note}"
        rows.append((*shown, grade.data or "-", grade.split or "-", printable(grade.file), printable(note)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
