"""Stage: the submission file itself and the test masks → Dice. No other stage decodes those masks."""

from pathlib import Path

from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.scoring import submission_file
from gridmedal.cuties.scoring.score_files import write_scores


def run(out: Path, submission: Path, archive: Path, data: str, recipe: str) -> None:
    source, path = Archive(archive), submission / "submission.csv.gz"
    rows, masks = submission_file.read_submission(path), source.test_masks()
    submission_file.require_ids(path, rows, masks)
    write_scores(out, "test", submission_file.image_scores(rows, masks, source), data, recipe)
