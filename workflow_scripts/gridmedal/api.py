"""The commands as functions, for notebooks. Bad input raises `gridmedal.errors.UserError`.

Each function imports what it needs when it is called: grading should not wait for torch.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gridmedal.checkpoint import FILE
from gridmedal.errors import UserError
from gridmedal.grade import Grade, ranked
from gridmedal.project import load_config
from gridmedal.results import Results

if TYPE_CHECKING:
    from gridmedal.cuties.grader import CutiesGrader
    from gridmedal.cuties.segment import Segmentation
    from gridmedal.robots.act import Prediction

__all__ = ["act", "default_model", "export_holdout", "score", "segment", "segmenter"]

File = str | Path


def default_model(task: str) -> Path:
    """The task's published model: a real one before a practice one, and the demo's last."""
    results = load_config().results
    for path in (
        results / task / FILE,
        results / task / f"practice_{FILE}",
        results / "demo" / task / f"practice_{FILE}",
    ):
        if path.exists():
            return path
    raise UserError(f"There is no trained {task} model in {results}/. Run `gridmedal run` first, or give --model.")


def segmenter(model: File | None = None, threshold: float | None = None) -> Callable[[File], "Segmentation"]:
    """Load a model once, for many images. The threshold defaults to `cuties_threshold`."""
    from gridmedal.cuties import predictor, probe
    from gridmedal.cuties import segment as segmenting

    loaded = predictor.Predictor(Path(model or default_model("cuties")), probe.feature_probe())
    config = load_config() if threshold is None else load_config(cuties_threshold=threshold)
    masking = config.masking_for(loaded.training)
    return lambda image: segmenting.segment(Path(image), loaded, config.cuties_threshold, masking)


def segment(image: File, model: File | None = None, threshold: float | None = None) -> "Segmentation":
    """Find the pet in a contest render, or in a photo, which is converted first."""
    return segmenter(model, threshold)(image)


def act(snapshots: File | Sequence[Mapping[str, Any]], model: File | None = None) -> "Prediction":
    """Predict the next action for each snapshot of a JSON file, or of a list of dicts."""
    import msgspec

    from gridmedal.robots import act as acting
    from gridmedal.robots import snapshots as reading

    if isinstance(snapshots, str | Path):
        name, table = str(snapshots), reading.read(Path(snapshots))
    else:
        name = "the list"
        table = reading.parse([msgspec.Raw(json.dumps(snapshot).encode()) for snapshot in snapshots], name)
    return acting.act(table, name, Path(model or default_model("robots")))


def _generated(task: str, data: File) -> Path:
    """The folder where the workflow has put the replica or the practice data."""
    plan = getattr(Results(load_config(**{f"{task}_data": str(data)})), task)
    if not plan.maker.built:
        raise UserError(f"The {plan.data} data is not built yet. Run `gridmedal run` with {task}_data set to {data}.")
    return Path(plan.maker.path)


def _cuties_grader(data: File, split: str | None) -> "CutiesGrader":
    from gridmedal.cuties import archive, grader, locate, survey

    generated = data == "practice" or locate.is_oxford(Path(data))
    path = _generated("cuties", data) / "cuties.zip" if generated else Path(data)
    return grader.CutiesGrader(path, survey.data_kind(archive.Archive(path)), split)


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
    from gridmedal.robots.grader import RobotsGrader
    from gridmedal.robots.layout import SNAPSHOTS, Layout

    files = [Path(submissions)] if isinstance(submissions, str | Path) else list(map(Path, submissions))
    if data == "practice" and any(file.suffix.lower() == ".json" for file in files):
        data = _generated("robots", data)
    for_robots = Path(data).is_dir() and Layout(Path(data)).matches(f"*/{SNAPSHOTS}")
    grader = RobotsGrader(Path(data), split, files) if for_robots else _cuties_grader(data, split)
    return ranked(list(_grades(files, grader)))
