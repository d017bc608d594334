"""Stage: the submission file itself and the test masks → Dice. No other stage decodes those masks."""

from pathlib import Path
from typing import Any

from gridmedal.cuties.data.archive import Archive
from gridmedal.cuties.scoring import submission_file
from gridmedal.cuties.scoring.score_files import write_scores


def run(out: Path, submission: Path, archive: Path, data: str, recipe: str) -> dict[str, Any]:
    source, path = Archive(archive), submission / "submission.csv.gz"
    masks = source.test_masks()
    submission_file.field_lengths(path, masks)
    return write_scores(out, "test", submission_file.image_scores(path, masks, source), data, recipe)
