"""Predict with a trained model. Its code is slow to import, so each function imports its own."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gridmedal.common.checkpoint import FILE
from gridmedal.common.user_files import File
from gridmedal.engine.config import load_config
from gridmedal.errors import UserError

if TYPE_CHECKING:
    from gridmedal.cuties.segment import Segmentation
    from gridmedal.robots.act import Prediction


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
    """Load a model once, for many images. The threshold defaults to the model's own."""
    from gridmedal.cuties.opening import open_model

    return open_model(Path(model or default_model("cuties")), threshold)


def segment(image: File, model: File | None = None, threshold: float | None = None) -> "Segmentation":
    """Find the pet in a contest render, or in a photo, which is converted first."""
    return segmenter(model, threshold)(image)


def act(snapshots: File | Sequence[Mapping[str, Any]], model: File | None = None) -> "Prediction":
    """Predict the next action for each snapshot of a JSON file, or of a list of dicts."""
    from gridmedal.robots import act as acting

    return acting.act(snapshots, Path(model or default_model("robots")))
