"""Segment a contest render or an ordinary photo with a trained model."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gridmedal.common.user_files import read_file
from gridmedal.cuties import converter, pictures
from gridmedal.cuties.data import images
from gridmedal.cuties.data.zip_or_folder import MAX_MEMBER_BYTES
from gridmedal.cuties.decision import pet_cells
from gridmedal.cuties.features import glyph_features
from gridmedal.cuties.geometry import CELL, CELLS, PIXELS
from gridmedal.cuties.ink import ink_of, ink_rule
from gridmedal.cuties.masking import Masking
from gridmedal.cuties.predictor import Predictor

RENDER_CONTRAST = 0.5
"""In a render, the darkest row or column of a cell has less than this share of the light of the brightest."""


@dataclass
class Segmentation:
    pixels: NDArray[np.uint8]
    """The render (1280, 1280, 4): the file's own, or the converted photo."""
    chances: NDArray[np.float32]
    """That each cell is pet, (128, 128)."""
    cells: NDArray[np.bool_]
    converted: bool

    @property
    def mask(self) -> NDArray[np.bool_]:
        """The pet's ink, (1280, 1280)."""
        return ink_rule(self.cells, ink_of(self.pixels))

    def overlay(self) -> Image.Image:
        return pictures.overlay(self.pixels, self.cells)

    def text(self, columns: int = 80) -> str:
        """The pet in terminal colours."""
        return pictures.coloured_text(self.pixels, self.cells, columns)


def _is_render(image: Image.Image) -> bool:
    """Characters leave dark lines every ten pixels, in any font, and even after JPEG. Photos do not."""
    if image.size != (PIXELS, PIXELS):
        return False
    cell = np.asarray(image.convert("L")).reshape(CELLS, CELL, CELLS, CELL).mean(axis=(0, 2))
    return any(light.min() <= RENDER_CONTRAST * light.max() for light in (cell.mean(axis=0), cell.mean(axis=1)))


def segment(path: Path, predictor: Predictor, threshold: float, masking: Masking) -> Segmentation:
    content = read_file(path, MAX_MEMBER_BYTES)
    image = images.read_photo(content, str(path))
    converted = not _is_render(image)
    pixels = (
        images.rgbx(converter.render(converter.cell_colours(image)))
        if converted
        else images.read_render(content, str(path))
    )
    chances = predictor(glyph_features(pixels, ink_of(pixels))[None], masking.prediction_sides)[0]
    return Segmentation(pixels, chances, pet_cells(chances, threshold, masking.speck), converted)
