"""Grade Cuties submissions for the holdout or, where its masks are there, the test set."""

import csv
import io
from pathlib import Path

from gridmedal.common import atomic
from gridmedal.common.grade import Grade
from gridmedal.common.intervals import mean_interval
from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.data.holdout import holdout_rows
from gridmedal.cuties.scoring import submission_file
from gridmedal.errors import UserError


class CutiesGrader:
    def __init__(self, archive: Path, data: str, split: str | None) -> None:
        self._source, self._data = Archive(archive), data
        train = self._source.train()
        self._holdout = {f"holdout_{row:04d}": train[row] for row in holdout_rows(len(train))}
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

    def __call__(self, path: Path) -> Grade:
        rows = submission_file.read_submission(path)
        split = self._split or ("holdout" if rows.keys() & self._holdout.keys() else "test")
        if split == "test" and not self._source.find("test_labels.csv"):
            submission_file.require_ids(path, rows, self._source.test())
            submission_file.require_valid_masks(rows)
            return Grade(
                str(path),
                self._data,
                split,
                note="valid, but the test masks are private: predict the holdout for a score",
            )
        masks = self._source.test_masks() if split == "test" else {name: row[2] for name, row in self._holdout.items()}
        submission_file.require_ids(path, rows, masks)
        dice = submission_file.image_scores(rows, masks, self._source)["dice"]
        low, high = mean_interval(dice)
        return Grade(str(path), self._data, split, round(float(dice.mean()), 6), (round(low, 4), round(high, 4)))
