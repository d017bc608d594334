"""Draw a photo as coloured ASCII art in the contest's format. The replica and the practice data are drawn by this.

To check a change: `gridmedal segment PHOTO`, and look at the overlay. A change here makes other data, so its scores
cannot be compared with earlier ones.
"""

import io
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from gridmedal.cuties.geometry import CELL, CELLS, PIXELS

FILLS = " .;coPO?@■"
CONTOURS = "|/-\\"
"""In the order of the gradient's angle: 0°, 45°, 90° and 135°, with rows counted downward."""
GLYPHS = FILLS + CONTOURS
CONTOUR_SHARE = 0.3
"""A cell is a contour where the gradient passes this share of the photo's largest."""
FONT_SIZE = 8
ORIGIN = (2, 11)
"""Left end of the baseline. It lies just under the cell, so that glyphs spill about as much as the contest's."""


@cache
def atlas() -> NDArray[np.uint8]:
    """Coverage of each glyph, (glyph, 20, 10): its own cell, then the cell below."""
    file = io.BytesIO((files("matplotlib") / "mpl-data/fonts/ttf/DejaVuSansMono.ttf").read_bytes())
    font = ImageFont.truetype(file, FONT_SIZE, layout_engine=ImageFont.Layout.BASIC)
    tiles = [Image.new("L", (CELL, 2 * CELL)) for _ in GLYPHS]
    for tile, glyph in zip(tiles, GLYPHS, strict=True):
        ImageDraw.Draw(tile).text(ORIGIN, glyph, fill=255, font=font, anchor="ls")
    return np.stack([np.asarray(tile) for tile in tiles])


def cell_colours(photo: Image.Image) -> NDArray[np.uint8]:
    """Mean colour under each cell, (128, 128, 3)."""
    return np.asarray(photo.convert("RGB").resize((CELLS, CELLS), Image.Resampling.BOX))


def choose_glyphs(colours: NDArray[np.uint8]) -> NDArray[np.intp]:
    """Index into `GLYPHS` for each cell, from the photo alone."""
    luminance = (colours * np.array([0.299, 0.587, 0.114])).sum(axis=-1) / 256
    fill = (luminance * len(FILLS)).astype(np.intp)
    blurred = ndimage.gaussian_filter(luminance, 0.8)
    down, right = ndimage.sobel(blurred, 0), ndimage.sobel(blurred, 1)
    strength = np.hypot(down, right)
    angle = np.rint(np.arctan2(down, right) / (np.pi / 4)).astype(np.intp) % len(CONTOURS)
    return np.where(strength > max(CONTOUR_SHARE * strength.max(), 1e-6), len(FILLS) + angle, fill)


def _enlarged(cells: NDArray[np.uint8]) -> Image.Image:
    return Image.fromarray(cells).resize((PIXELS, PIXELS), Image.Resampling.NEAREST)


def _from_above(cells: NDArray[np.generic]) -> NDArray[np.uint8]:
    return np.concatenate([np.zeros_like(cells[:1]), cells[:-1]]).astype(np.uint8)


def _coverage(glyphs: NDArray[np.intp]) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """How far each pixel is covered by its own cell's glyph, and by the glyph above."""
    own, spill = atlas()[:, :CELL][glyphs], atlas()[:, CELL:][_from_above(glyphs)]
    return own.swapaxes(1, 2).reshape(PIXELS, PIXELS), spill.swapaxes(1, 2).reshape(PIXELS, PIXELS)


def render(colours: NDArray[np.uint8]) -> Image.Image:
    """The 1280×1280 RGB render of `cell_colours`."""
    own, spill = _coverage(choose_glyphs(colours))
    page = Image.new("RGB", (PIXELS, PIXELS))
    page.paste(_enlarged(_from_above(colours)), mask=Image.fromarray(spill))
    page.paste(_enlarged(colours), mask=Image.fromarray(own))
    return page


def pet_mask(colours: NDArray[np.uint8], page: Image.Image, pet: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The ink of the characters in the cells `pet` (128, 128), spills included, as (1280, 1280)."""
    own, spill = _coverage(choose_glyphs(colours))
    here, above = (np.asarray(_enlarged(cells)) > 0 for cells in (pet.astype(np.uint8), _from_above(pet)))
    red, green, blue = (np.asarray(band) for band in page.split())
    return np.where(own > 0, here, above & (spill > 0)) & ((red | green | blue) > 0)
