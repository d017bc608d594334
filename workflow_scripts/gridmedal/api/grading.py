"""Hand a contest out, and score what comes back."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gridmedal import request
from gridmedal.classroom import folders
from gridmedal.common.grade import Grade, is_sheet, ranked
from gridmedal.common.user_files import File
from gridmedal.config import TASKS
from gridmedal.cuties.data import finding, fingerprint
from gridmedal.cuties.data.archive import Archive
from gridmedal.errors import UserError
from gridmedal.robots.data.layout import SNAPSHOTS, Layout

if TYPE_CHECKING:
    from gridmedal.cuties.scoring.grader import CutiesGrader


def _in_the_contests_form(task: str, data: File) -> Path:
    """The workflow draws the replica and practice data, unless it already has."""
    path = Path(data).expanduser()
    if task == "robots":
        return Path(request.built("robots_practice", {"robots_data": data})["path"]) if data == "practice" else path
    if data == "practice" or finding.is_oxford(path):
        return Path(request.built("cuties_check", {"cuties_data": data})["inputs"]["archive"])
    return path


def handout(task: str, data: File, students: File, key: File) -> dict[str, int]:
    """Returns how many examples there are to `train` and to `test`, and how many were `left_out` as copies."""
    from gridmedal.classroom import cuties, robots
    from gridmedal.robots.data.origin import data_kind

    if task not in TASKS:
        raise UserError(f"There is no task '{task}'. Choose {' or '.join(TASKS)}.")
    students, key = Path(students).expanduser(), Path(key).expanduser()
    folders.require_apart(students, key, Path(data).expanduser())
    path = _in_the_contests_form(task, data)
    kind = fingerprint.data_kind(Archive(path)) if task == "cuties" else data_kind(Layout(path))
    with folders.filling(students, key, kind):
        return (cuties.hand_out if task == "cuties" else robots.hand_out)(path, kind, students, key)


def _cuties_grader(data: File, split: str | None) -> "CutiesGrader":
    from gridmedal.cuties.scoring.grader import CutiesGrader

    path = _in_the_contests_form("cuties", data)
    return CutiesGrader(path, fingerprint.data_kind(Archive(path)), split)


def export_holdout(data: File, path: File) -> None:
    """Write the Cuties holdout's `id,img` list, so that anyone can predict it and be scored."""
    _cuties_grader(data, "holdout").export_holdout(Path(path))


def _files(given: list[Path], suffixes: tuple[str, ...]) -> Iterator[Path]:
    """A folder stands for the submissions anywhere inside it."""
    for path in given:
        if not path.is_dir():
            yield path
            continue
        inside = (file for file in sorted(path.rglob("*")) if file.suffix.lower() in suffixes and file.is_file())
        shown = (f for f in inside if not any(p.startswith((".", "__MACOSX", "~$")) for p in f.relative_to(path).parts))
        yield from [file for file in shown if not is_sheet(file)] or [path]


def _grade(file: Path, grader: Callable[[Path], Grade]) -> Grade:
    try:
        if file.is_dir():
            raise UserError(f"{file} holds no submission for this task. Check the folder, and --data.")
        return grader(file)
    except (UserError, OSError) as error:
        return Grade(str(file), note=str(error), valid=False)


def score(submissions: File | Iterable[File], data: File, split: str | None = None) -> list[Grade]:
    """Score files, or folders of them, for the task that `data` belongs to. Best first; a bad file gets a note."""
    from gridmedal.robots.scoring.grader import RobotsGrader

    given = [Path(submissions)] if isinstance(submissions, str | Path) else list(map(Path, submissions))
    lists = list(dict.fromkeys(_files(given, RobotsGrader.SUFFIXES)))
    if data == "practice" and any(file.suffix.lower() == ".json" for file in lists):
        data = _in_the_contests_form("robots", data)
    if (root := Path(data).expanduser()).is_dir() and Layout(root).matches(f"*/{SNAPSHOTS}"):
        robots = RobotsGrader(root, split, lists)
        return ranked([_grade(file, robots) for file in lists])
    cuties = _cuties_grader(data, split)
    return ranked([_grade(file, cuties) for file in dict.fromkeys(_files(given, cuties.SUFFIXES))])
