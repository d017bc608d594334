"""Score submissions."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gridmedal.common.grade import Grade, ranked
from gridmedal.common.user_files import File
from gridmedal.errors import UserError
from gridmedal.project import load_config
from gridmedal.results import Results

if TYPE_CHECKING:
    from gridmedal.cuties.scoring.grader import CutiesGrader


def _generated(task: str, data: File) -> Path:
    """The folder where the workflow has put the replica or the practice data."""
    plan = getattr(Results(load_config(**{f"{task}_data": str(data)})), task)
    if not plan.maker.built:
        raise UserError(f"The {plan.data} data is not built yet. Run `gridmedal run` with {task}_data set to {data}.")
    return Path(plan.maker.path)


def _cuties_grader(data: File, split: str | None) -> "CutiesGrader":
    from gridmedal.cuties.data import archive, finding, fingerprint
    from gridmedal.cuties.scoring import grader

    generated = data == "practice" or finding.is_oxford(Path(data))
    path = _generated("cuties", data) / "cuties.zip" if generated else Path(data)
    return grader.CutiesGrader(path, fingerprint.data_kind(archive.Archive(path)), split)


def export_holdout(data: File, path: File) -> None:
    """Write the Cuties holdout's `id,img` list, so that anyone can predict it and be scored."""
    _cuties_grader(data, "holdout").export_holdout(Path(path))


def _grades(files: list[Path], grader: Callable[[Path], Grade]) -> Iterator[Grade]:
    for file in files:
        try:
            yield grader(file)
        except (UserError, OSError) as error:
            yield Grade(str(file), note=str(error), valid=False)


def score(submissions: File | Iterable[File], data: File, split: str | None = None) -> list[Grade]:
    """Validate and score submissions for the task that `data` belongs to, best first. A bad file gets a note."""
    from gridmedal.robots.data.layout import SNAPSHOTS, Layout
    from gridmedal.robots.scoring.grader import RobotsGrader

    files = [Path(submissions)] if isinstance(submissions, str | Path) else list(map(Path, submissions))
    if data == "practice" and any(file.suffix.lower() == ".json" for file in files):
        data = _generated("robots", data)
    for_robots = Path(data).is_dir() and Layout(Path(data)).matches(f"*/{SNAPSHOTS}")
    grader = RobotsGrader(Path(data), split, files) if for_robots else _cuties_grader(data, split)
    return ranked(list(_grades(files, grader)))
