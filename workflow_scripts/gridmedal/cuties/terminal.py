"""Print a segmented pet in a terminal's true colour."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gridmedal.cuties import converter
from gridmedal.cuties.geometry import CELLS
from gridmedal.cuties.pictures import brightest


def coloured_text(pixels: NDArray[np.uint8], pet: NDArray[np.bool_], columns: int) -> str:
    size = (min(columns, CELLS), max(1, min(columns, CELLS) // 2))  # A terminal's cell is twice as tall as wide.
    colours = np.asarray(Image.fromarray(brightest(pixels)).resize(size, Image.Resampling.BOX))
    shown = np.asarray(Image.fromarray(pet).resize(size, Image.Resampling.NEAREST))
    glyphs = converter.choose_glyphs(colours)
    lines = []
    for row in np.flatnonzero(shown.any(axis=1)):
        cells = zip(colours[row], glyphs[row], shown[row], strict=True)
        line = "".join("\x1b[38;2;{};{};{}m{}".format(*c, converter.GLYPHS[g]) if on else " " for c, g, on in cells)
        lines.append(f"{line.rstrip()}\x1b[0m")
    return "\n".join(lines)
