"""Segment a contest render or an ordinary photo with a trained model."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from scipy import ndimage

from gridmedal.common.user_files import read_file
from gridmedal.cuties import converter, pictures
from gridmedal.cuties.data import images
from gridmedal.cuties.data.zip_or_folder import MAX_MEMBER_BYTES
from gridmedal.cuties.decision import pet_cells
from gridmedal.cuties.features import glyph_features
from gridmedal.cuties.geometry import CELL, CELLS, PIXELS
from gridmedal.cuties.ink import brightest, ink_of, ink_rule
from gridmedal.cuties.predictor import Predictor
from gridmedal.report.markup import png

RENDER_CONTRAST = 0.5
"""In a render, the darkest row or column of a cell has less than this share of the light of the brightest."""


@dataclass(repr=False)
class Segmentation:
    pixels: NDArray[np.uint8]
    """The render (1280, 1280, 4): the file's own, or the converted photo."""
    chances: NDArray[np.float32]
    """The probability that each cell is pet, (128, 128)."""
    cells: NDArray[np.bool_]
    photo: Image.Image | None
    """The file, upright, if it was no render."""

    @property
    def converted(self) -> bool:
        return self.photo is not None

    @property
    def mask(self) -> NDArray[np.bool_]:
        """The pet's ink, (1280, 1280)."""
        return ink_rule(self.cells, ink_of(self.pixels))

    def overlay(self) -> Image.Image:
        return pictures.overlay(self.pixels, self.cells)

    @property
    def photo_mask(self) -> NDArray[np.bool_] | None:
        """The whole pet, at the photo's own height and width."""
        if self.photo is None:
            return None
        smooth = Image.fromarray(ndimage.gaussian_filter(self.cells.astype(np.uint8) * 255, 0.7))
        return np.asarray(smooth.resize(self.photo.size, Image.Resampling.BILINEAR)) > 127

    def photo_overlay(self) -> Image.Image | None:
        """The photo, with all but the pet dimmed."""
        if self.photo is None or (pet := self.photo_mask) is None:
            return None
        return Image.composite(self.photo, self.photo.point(lambda value: value // 3), Image.fromarray(pet))

    def __repr__(self) -> str:
        return f"<segmentation of a {'photo' if self.converted else 'render'}: {self.cells.mean():.0%} pet>"

    def _repr_html_(self) -> str:
        picture = self.photo_overlay() or Image.fromarray(
            brightest(self.pixels) // np.where(self.cells, 1, 3).astype(np.uint8)[..., None]
        )
        shown = png(ImageOps.contain(picture, (384, 384)))
        caption = f"<figcaption>{self.cells.mean():.0%} pet</figcaption>"
        return f'<figure style="margin: 0"><img alt="" src="{shown}">{caption}</figure>'

    def text(self, columns: int = 80) -> str:
        """The pet in terminal colours."""
        return pictures.coloured_text(self.pixels, self.cells, columns)


def _is_render(image: Image.Image) -> bool:
    """Characters leave dark lines every ten pixels, in any font, and even after JPEG. Photos do not."""
    if image.size != (PIXELS, PIXELS):
        return False
    cell = np.asarray(image.convert("L")).reshape(CELLS, CELL, CELLS, CELL).mean(axis=(0, 2))
    return any(light.min() <= RENDER_CONTRAST * light.max() for light in (cell.mean(axis=0), cell.mean(axis=1)))


def segment(path: Path, predictor: Predictor, ink_colour: str, settings: Mapping[str, Any]) -> Segmentation:
    """`settings` has the test-time `sides` and `degrees`, the `threshold` and the `speck`."""
    content = read_file(path, MAX_MEMBER_BYTES)
    image = images.read_photo(content, str(path))
    photo = None if _is_render(image) else image
    pixels = (
        images.rgbx(converter.render(converter.cell_colours(photo)))
        if photo
        else images.read_render(content, str(path))
    )
    features = glyph_features(pixels, ink_of(pixels), ink_colour)
    chances = predictor(features[None], settings["sides"], settings.get("degrees", 0))[0]
    return Segmentation(pixels, chances, pet_cells(chances, settings["threshold"], settings["speck"]), photo)
