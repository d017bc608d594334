"""Pictures of renders and masks for people to look at."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from gridmedal.cuties import converter
from gridmedal.cuties.geometry import CELLS
from gridmedal.cuties.ink import brightest, ink_of
from gridmedal.cuties.scoring.counts import cell_counts, cell_targets

MISS, FALSE_ALARM = (255, 140, 0), (0, 170, 255)
TRUE_OUTLINE, PREDICTED_OUTLINE = (0, 255, 80), (255, 0, 255)
TINT = (0, 60, 40)


def true_cells(pixels: NDArray[np.uint8], mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The cells (128, 128) whose ink is mostly in the mask."""
    return cell_targets(cell_counts(ink_of(pixels), mask)) > 0.5


def mistakes(pixels: NDArray[np.uint8], pet: NDArray[np.bool_], true: NDArray[np.bool_]) -> Image.Image:
    """One pixel a cell: the pet in its colours, the background dimmed, and the mistakes on cells with ink marked."""
    colours = brightest(pixels)
    inked = colours.any(axis=2)
    picture = np.where(true[..., None], colours, colours.mean(axis=2, keepdims=True) * 0.35).astype(np.uint8)
    picture[true & ~pet & inked] = MISS
    picture[pet & ~true & inked] = FALSE_ALARM
    return Image.fromarray(picture)


def outlines(pixels: NDArray[np.uint8], pet: NDArray[np.bool_], true: NDArray[np.bool_], scale: float) -> Image.Image:
    """Draw the image at `scale` pixels a cell, with the outlines of the true and of the predicted pet."""
    colours, size = brightest(pixels), (round(CELLS * scale),) * 2
    # A cell without ink belongs to neither side, so it takes the side of the nearest cell with ink.
    nearest = tuple(ndimage.distance_transform_edt(~colours.any(axis=2), return_distances=False, return_indices=True))
    picture = np.array(Image.fromarray(colours).resize(size, Image.Resampling.BOX))
    for cells, colour in ((true, TRUE_OUTLINE), (pet, PREDICTED_OUTLINE)):
        inside = np.asarray(Image.fromarray(cells[nearest]).resize(size, Image.Resampling.NEAREST))
        picture[inside & ~ndimage.binary_erosion(inside, iterations=2 if scale > 2 else 1)] = colour
    return Image.fromarray(picture)


def as_blocks(picture: Image.Image) -> str:
    """Write a picture of even height in a terminal's true colour, with two pixels to a character."""
    pixels = np.asarray(picture)
    block = "\x1b[38;2;{};{};{};48;2;{};{};{}m▀"
    lines = ("".join(block.format(*pair) for pair in row) for row in np.dstack([pixels[::2], pixels[1::2]]))
    return "\n".join(f"{line}\x1b[0m" for line in lines)


def overlay(pixels: NDArray[np.uint8], pet: NDArray[np.bool_]) -> Image.Image:
    """The render, with the cells `pet` tinted and the rest dimmed."""
    render = Image.fromarray(pixels).convert("RGB")
    tinted = render.point([max(value, least) for least in TINT for value in range(256)])
    chosen = Image.fromarray(pet).resize(render.size, Image.Resampling.NEAREST)
    return Image.composite(tinted, render.point(lambda value: value // 3), chosen)


def coloured_text(pixels: NDArray[np.uint8], pet: NDArray[np.bool_], columns: int) -> str:
    """The pet in a terminal's true colour."""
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


def unpacked(cells: bytes) -> NDArray[np.bool_]:
    """The cells (128, 128) that a score's `examples.parquet` holds as bits."""
    return np.unpackbits(np.frombuffer(cells, np.uint8)).reshape(CELLS, CELLS) > 0
