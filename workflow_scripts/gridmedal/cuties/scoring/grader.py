"""Grade Cuties submissions for the holdout or, where its masks are there, the test set."""

import csv
import io
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from gridmedal.common import atomic
from gridmedal.common.grade import Grade, grade_or_reject, submission_files
from gridmedal.common.intervals import mean_interval
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.data.fingerprint import data_kind
from gridmedal.cuties.data.holdout import holdout_rows
from gridmedal.cuties.data.sources import in_the_contests_form
from gridmedal.cuties.scoring import diagnosis, submission_file
from gridmedal.errors import UserError


class CutiesGrader:
    SUFFIXES = (".csv", ".gz", ".zip", ".tsv", ".xlsx", ".xls", ".ods")

    def __init__(self, data: str | Path, split: str | None) -> None:
        self._source = Archive(in_the_contests_form(data))
        self._data = data_kind(self._source)
        # A class's key has no training images.
        train = self._source.train() if split == "holdout" or not self._source.is_key() else []
        self._holdout = {f"holdout_{row:04d}": train[row] for row in holdout_rows(len(train))} if train else {}
        if split not in (None, "holdout", "test"):
            raise UserError(f"Cuties has no split '{split}'. Choose holdout or test.")
        self._split = split

    def export_holdout(self, path: Path) -> None:
        """Write the holdout's list in the form of `test.csv`."""
        text = io.StringIO()
        # A leading ./ is the same path, and keeps a spreadsheet from reading a name as a formula.
        rows = [(name, image if image[0].isalnum() else f"./{image}") for name, (image, *_) in self._holdout.items()]
        csv.writer(text, lineterminator="\n").writerows([("id", "img"), *rows])
        atomic.write(path, text.getvalue().encode())

    def _split_of(self, path: Path) -> str:
        with closing(submission_file.rows_of(path)) as rows:
            first = next(rows, None)
        return self._split or ("holdout" if first and first.values[0] in self._holdout else "test")

    def grade_all(self, submissions: Sequence[Path]) -> list[Grade]:
        return [grade_or_reject(file, self.grade) for file in submission_files(submissions, self.SUFFIXES)]

    def grade(self, path: Path) -> Grade:
        split, source = self._split_of(path), self._source
        renders = source.test() if split == "test" else {name: row[1] for name, row in self._holdout.items()}
        causes = diagnosis.causes(path, submission_file.field_lengths(path, renders), renders, source)
        try:
            if split == "test" and not source.find("test_labels.csv"):
                submission_file.require_valid_masks(path)
                private = "valid, but the test masks are private: predict the holdout for a score"
                return Grade(str(path), self._data, split, note="; ".join([*causes, private]))
            masks = source.test_masks() if split == "test" else {name: row[2] for name, row in self._holdout.items()}
            dice = submission_file.image_scores(path, masks, source)["dice"]
        except UserError as error:
            raise UserError(f"{error} Also, {'; '.join(causes)}." if causes else str(error)) from None
        score, (low, high) = round(float(dice.mean()), 6), mean_interval(dice)
        return Grade(str(path), self._data, split, score, (round(low, 4), round(high, 4)), "; ".join(causes))
