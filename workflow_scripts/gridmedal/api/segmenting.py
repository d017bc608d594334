"""Find the pet in an image."""

from collections.abc import Callable
from pathlib import Path

from gridmedal.api.models import default_model
from gridmedal.common.user_files import File
from gridmedal.cuties.segment import Segmentation
from gridmedal.project import load_config


def segmenter(model: File | None = None, threshold: float | None = None) -> Callable[[File], "Segmentation"]:
    """Load a model once, for many images. The threshold defaults to `cuties_threshold`."""
    from gridmedal.cuties import predictor
    from gridmedal.cuties import segment as segmenting
    from gridmedal.cuties.data import probe

    loaded = predictor.Predictor(Path(model or default_model("cuties")), probe.feature_probe())
    config = load_config() if threshold is None else load_config(cuties_threshold=threshold)
    masking = config.masking_for(loaded.training)
    return lambda image: segmenting.segment(Path(image), loaded, config.cuties_threshold, masking)


def segment(image: File, model: File | None = None, threshold: float | None = None) -> "Segmentation":
    """Find the pet in a contest render, or in a photo, which is converted first."""
    return segmenter(model, threshold)(image)
