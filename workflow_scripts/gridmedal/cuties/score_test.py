"""Stage: the submission file itself and the test masks → Dice. No other stage decodes those masks."""

from pathlib import Path

from gridmedal.cuties import grading
from gridmedal.cuties.archive import Archive
from gridmedal.cuties.summary import write_scores


def run(out: Path, submission: Path, archive: Path, data: str, recipe: str) -> None:
    source, path = Archive(archive), submission / "submission.csv.gz"
    rows, masks = grading.read_submission(path), source.test_masks()
    grading.require_ids(path, rows, masks)
    write_scores(out, "test", grading.image_scores(rows, masks, source), data, recipe)
