"""Grade lists of actions as the official grader does."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path

from gridmedal.common.grade import Grade, grade_or_reject, submission_files
from gridmedal.errors import UserError
from gridmedal.robots import missions
from gridmedal.robots.data import snapshots
from gridmedal.robots.data.actions import read_actions
from gridmedal.robots.data.layout import TEST_SPLITS, Layout, score_name
from gridmedal.robots.data.origin import data_kind
from gridmedal.robots.data.sources import in_the_contests_form
from gridmedal.robots.rooms import room_numbers
from gridmedal.robots.scoring import metric
from gridmedal.robots.table import Table

MARK_NOTE = "the official grader rejects its byte-order mark: save it as plain UTF-8"


def _split_by_name(files: list[Path], available: list[str]) -> str:
    """A list does not say which split it is for, and A and B have the same length."""
    if len(available) == 1:
        return available[0]
    named = {match and match[1] for match in (re.fullmatch(r"(?:.*_)?predictions_(a|b|public)", f.stem) for f in files)}
    if len(named) == 1 and (split := named.pop()):
        return str(split)
    raise UserError(f"Say which split the files are for, with --split {' or '.join(available or TEST_SPLITS)}.")


class RobotsGrader:
    def __init__(self, root: Path, split: str | None, files: list[Path]) -> None:
        layout = Layout(root)
        split = split or _split_by_name(files, [name for name in TEST_SPLITS if layout.answers(name)])
        if split not in TEST_SPLITS:
            raise UserError(f"Robot Chasing has no split '{split}'. Choose {' or '.join(TEST_SPLITS)}.")
        observations, answers = layout.snapshots(split), layout.answers(split)
        if not observations or not answers:
            raise layout.lacks(split, labels=bool(observations))
        table: Table = snapshots.read(observations)
        self._robots, self._rooms = table["robot"], room_numbers(table | missions.compute(table, observations))
        self._labels, self._data, self._split = read_actions(answers, len(self._robots)), data_kind(layout), split

    def grade(self, path: Path) -> Grade:
        right = read_actions(path, len(self._labels)) == self._labels
        low, high = metric.interval(right, self._robots, self._rooms)
        with path.open("rb") as file:
            note = MARK_NOTE if file.read(len(BOM_UTF8)) == BOM_UTF8 else ""
        return Grade(
            str(path), self._data, score_name(self._split), metric.score(right, self._robots), (low, high), note
        )


def grade_all(data: str | Path, submissions: Sequence[Path], split: str | None) -> list[Grade]:
    files = submission_files(submissions, (".json",))
    grader = RobotsGrader(in_the_contests_form(data), split, files)
    return [grade_or_reject(file, grader.grade) for file in files]
