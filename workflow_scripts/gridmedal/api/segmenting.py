"""Find the pet in an image."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gridmedal.api.models import default_model
from gridmedal.cache.explain import flattened
from gridmedal.common.user_files import File
from gridmedal.cuties import segment as segmenting
from gridmedal.cuties.data.probe import feature_probe
from gridmedal.cuties.masking import Masking
from gridmedal.cuties.predictor import Predictor
from gridmedal.errors import UserError
from gridmedal.project import load_config

BEST_IN_VERSION_1 = {
    "net.widths": [24, 48, 96, 128, 160],
    "epochs": 160,
    "averaged_epochs": 14,
    "sides": [64, 96, 96, 128, 128],
    "outline": 0.5,
    "muon_rate": 0.015,
    "prediction_sides": [96, 128, 160, 192],
    "prediction_degrees": 0,
}
"""The keys in which `best` differed then, so that its models are still masked as they were."""


def _from_its_recipe(training: dict[str, Any], model: Path) -> dict[str, Any]:
    """A file of version 1, or a bare training in the cache, does not say how it predicts."""
    config, own = load_config(), flattened(training)
    recipes = {name: flattened(recipe.as_written()) for name, recipe in config.cuties_recipes.items()}
    earlier_best = recipes["best"] | BEST_IN_VERSION_1 if "best" in recipes else None
    for settings in (recipes.get(config.cuties_recipe), *recipes.values(), earlier_best):
        if settings and all(
            str(own[key]) == str(settings[key]) for key in (own.keys() & settings.keys()) - {"mixed_precision"}
        ):
            masking = Masking.model_validate({key: settings[key] for key in Masking.model_fields})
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
    predictor = Predictor([path], feature_probe())
    how = predictor.header.get("prediction") or _from_its_recipe(predictor.header["training"], path)
    return lambda image: segmenting.segment(
        Path(image), predictor, how["sides"], how.get("degrees", 0), threshold or how["threshold"], how["speck"]
    )


def segment(image: File, model: File | None = None, threshold: float | None = None) -> segmenting.Segmentation:
    """Find the pet in a contest render, or in a photo, which is converted first."""
    return segmenter(model, threshold)(image)
