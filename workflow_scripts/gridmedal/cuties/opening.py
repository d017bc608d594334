"""Open a stored model for `segment`, with the settings by which it makes its masks."""

import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from gridmedal.common import stored_model
from gridmedal.common.nested import flatten
from gridmedal.common.user_files import File
from gridmedal.cuties import segment as segmenting
from gridmedal.cuties.data import version_1
from gridmedal.cuties.data.probe import feature_probe
from gridmedal.cuties.masking import Masking
from gridmedal.cuties.predictor import Predictor
from gridmedal.cuties.task import Cuties
from gridmedal.engine.config import load_config
from gridmedal.errors import UserError


@dataclass(repr=False)
class PetFinder:
    """Call it with an image file."""

    model: Path
    predictor: Predictor
    ink_colour: str
    settings: dict[str, Any]

    def __call__(self, image: File) -> segmenting.Segmentation:
        return segmenting.segment(Path(image), self.predictor, self.ink_colour, self.settings)

    def __repr__(self) -> str:
        return f"<segmenter of {self.model}, with the threshold {self.settings['threshold']}>"

    def _repr_html_(self) -> str:
        return f"<code>{escape(repr(self))}</code>"


def _unstored_settings(header: dict[str, Any], model: Path) -> dict[str, Any]:
    """Find how a file predicts that does not say so: one of version 1, or a bare training in the cache."""
    cuties = load_config().tasks["cuties"]
    assert isinstance(cuties, Cuties)
    if header["format_version"] == 1:
        return version_1.prediction_settings(header["training"]) | {"threshold": cuties.threshold}
    trained_with = flatten(header["training"])
    for recipe in (cuties.recipes.get(cuties.recipe), *cuties.recipes.values()):
        keys = flatten(recipe.training_keys()) if recipe else {}
        if recipe and all(trained_with[key] == keys[key] for key in trained_with.keys() & keys.keys()):
            masking: Masking = recipe
            break
    else:
        print(f"{model} does not say how it predicts, and no recipe matches it: one size, no speck.", file=sys.stderr)
        masking = Masking()
    views = {"sides": masking.prediction_sides, "degrees": masking.prediction_degrees}
    return views | {"threshold": cuties.threshold, "speck": masking.speck}


def open_model(path: Path, threshold: float | None) -> PetFinder:
    """Return a function that segments an image file. The threshold defaults to the model's own."""
    if threshold is not None and not 0 < threshold < 1:
        raise UserError(f"The threshold is {threshold}. Give a probability between 0 and 1.")
    header, _ = stored_model.load(path, "cuties")
    ink_colour = header["training"].get("ink_colour", "mean")
    predictor = Predictor([path], feature_probe(ink_colour))
    settings = header.get("prediction") or _unstored_settings(header, path)
    if threshold is not None:
        settings["threshold"] = threshold
    return PetFinder(path, predictor, ink_colour, settings)
