"""Hand a contest out, and score what comes back."""

from collections.abc import Iterable
from pathlib import Path

from gridmedal.common import handout_folders
from gridmedal.common.grade import Grade, rank
from gridmedal.common.user_files import File
from gridmedal.engine.task import task_class, task_classes


def handout(task: str, data: File, students: File, key: File) -> dict[str, int]:
    """Returns how many examples there are to `train` and to `test`, and how many were `left_out` as copies."""
    chosen, students, key = task_class(task), Path(students).expanduser(), Path(key).expanduser()
    handout_folders.require_separate(students, key, Path(data).expanduser())
    return chosen.hand_out(data, students, key)


def export_holdout(data: File, path: File) -> None:
    """Write the Cuties holdout's `id,img` list, so that anyone can predict it and be scored."""
    from gridmedal.cuties.scoring.grader import CutiesGrader

    CutiesGrader(data, "holdout").export_holdout(Path(path))


def score(submissions: File | Iterable[File], data: File, split: str | None = None) -> list[Grade]:
    """Score files, or folders of them, for the task that `data` belongs to. Best first; a bad file gets a note."""
    given = [Path(submissions)] if isinstance(submissions, str | Path) else list(map(Path, submissions))
    # Cuties data comes in many forms, and its reader says best what is wrong with data that no task knows.
    task = next((task for task in task_classes() if task.can_grade(data, given)), task_class("cuties"))
    return rank(task.grade(data, given, split))
