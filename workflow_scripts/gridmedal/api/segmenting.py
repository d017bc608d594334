"""Find the pet in an image."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gridmedal.api.models import default_model
from gridmedal.cache.explain import flattened
from gridmedal.common import stored_model
from gridmedal.common.user_files import File
from gridmedal.cuties import segment as segmenting
from gridmedal.cuties.data import version_1
from gridmedal.cuties.data.probe import feature_probe
from gridmedal.cuties.masking import Masking
from gridmedal.cuties.predictor import Predictor
from gridmedal.errors import UserError
from gridmedal.project import load_config


def _unstored_settings(header: dict[str, Any], model: Path) -> dict[str, Any]:
    """Find how a file predicts that does not say so: one of version 1, or a bare training in the cache."""
    config = load_config()
    if header["format_version"] == 1:
        return version_1.prediction_settings(header["training"]) | {"threshold": config.cuties_threshold}
    trained_with = flattened(header["training"])
    for recipe in (config.cuties_recipes.get(config.cuties_recipe), *config.cuties_recipes.values()):
        keys = flattened(recipe.model_dump(mode="json")) if recipe else {}
        if recipe and all(trained_with[key] == keys[key] for key in trained_with.keys() & keys.keys()):
            masking: Masking = recipe
            break
    else:
        print(f"{model} does not say how it predicts, and no recipe matches it: one size, no speck.", file=sys.stderr)
        masking = Masking()
    views = {"sides": masking.prediction_sides, "degrees": masking.prediction_degrees}
    return views | {"threshold": config.cuties_threshold, "speck": masking.speck}


def segmenter(model: File | None = None, threshold: float | None = None) -> Callable[[File], segmenting.Segmentation]:
    """Load a model once, for many images. The threshold defaults to the model's own."""
    if threshold is not None and not 0 < threshold < 1:
        raise UserError(f"The threshold is {threshold}. Give a probability between 0 and 1.")
    path = Path(model or default_model("cuties"))
    header, _ = stored_model.load(path, "cuties")
    ink_colour = header["training"].get("ink_colour", "mean")
    predictor = Predictor([path], feature_probe(ink_colour))
    settings = header.get("prediction") or _unstored_settings(header, path)
    if threshold is not None:
        settings["threshold"] = threshold
    return lambda image: segmenting.segment(Path(image), predictor, ink_colour, settings)


def segment(image: File, model: File | None = None, threshold: float | None = None) -> segmenting.Segmentation:
    """Find the pet in a contest render, or in a photo, which is converted first."""
    return segmenter(model, threshold)(image)
