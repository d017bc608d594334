"""Mirror, zoom, stretch, rotate and shift images together with their targets."""

import math

import torch
from torch import Tensor

from gridmedal.cuties import channels
from gridmedal.cuties.geometry import CELLS
from gridmedal.cuties.recipe import Augmentation

Places = tuple[Tensor, Tensor]
"""For each output cell, the row and the column of the original that it shows. Each is (n, side, side)."""


def draw_signed(*shape: int) -> Tensor:
    """Draw uniform numbers from -1 to 1."""
    return torch.rand(shape) * 2 - 1


def draw_warps(flip: Tensor, settings: Augmentation) -> Tensor:
    """Draw a warp for each image, (n, 5).

    The columns are the angle, the original's cells for each step down and each step right, and the row and column
    that come to the middle. In a mirrored image, the step right is negative.
    """
    count = len(flip)
    low, high = (math.log(bound) for bound in settings.zoom)
    inverse_zoom = (-(low + torch.rand(count) * (high - low))).exp()
    stretch = (draw_signed(count) * settings.aspect / 2).exp()
    angle = draw_signed(count) * math.radians(settings.degrees)
    centre = draw_signed(2, count) * settings.shift + CELLS / 2
    sign = 1 - 2 * flip.float()
    return torch.stack([angle, inverse_zoom * stretch, sign * inverse_zoom / stretch, *centre], 1)


def find_places(warps: Tensor, side: int) -> Places:
    angle, per_row, per_column, centre_row, centre_column = warps.T[..., None, None]
    steps = (torch.arange(side, device=warps.device) + 0.5 - side / 2) * (CELLS / side)
    down, right = steps[:, None] * per_row, steps * per_column
    cos, sin = angle.cos(), angle.sin()
    return (centre_row + cos * down) + sin * right, (centre_column - sin * down) + cos * right


def is_inside(places: Places) -> Tensor:
    """Tell which cells show the image itself, and not its reflection past the border."""
    rows, columns = places
    return ((rows - CELLS / 2).abs() < CELLS / 2) & ((columns - CELLS / 2).abs() < CELLS / 2)


def _reflect(places: Places) -> Places:
    rows, columns = (CELLS - (CELLS - axis.abs()).abs() for axis in places)
    return rows, columns


def _cell_numbers(rows: Tensor, columns: Tensor) -> Tensor:
    """Number the cells at those places among all the cells of the batch."""
    first = torch.arange(len(rows), device=rows.device)[:, None, None] * CELLS**2
    return first + rows.clamp(0, CELLS - 1).int() * CELLS + columns.clamp(0, CELLS - 1).int()


def _take(images: Tensor, numbers: Tensor, dtype: torch.dtype) -> Tensor:
    """Take cells of (n, 128, 128) or (n, 128, 128, channels) by their numbers."""
    cells = images.flatten(0, 2).index_select(0, numbers.flatten())
    return cells.unflatten(0, numbers.shape).to(dtype)


def _blend(images: Tensor, places: Places, dtype: torch.dtype) -> Tensor:
    """Interpolate (n, 128, 128, channels) bilinearly."""

    def at(rows: Tensor, columns: Tensor) -> Tensor:
        return _take(images, _cell_numbers(rows, columns), dtype)

    rows, columns = _reflect(places)
    top, left = (rows - 0.5).floor(), (columns - 0.5).floor()
    down = (rows - 0.5 - top)[..., None].to(dtype)
    right = (columns - 0.5 - left)[..., None].to(dtype)
    upper = at(top, left).lerp(at(top, left + 1), right)
    lower = at(top + 1, left).lerp(at(top + 1, left + 1), right)
    return upper.lerp(lower, down)


def warp(features: Tensor, targets: Tensor, places: Places, smooth: bool, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    """Sample the features as `dtype` (n, side, side, 13), and the targets as float (n, side, side).

    Each cell is the nearest one, so that it stays a real glyph. With `smooth`, it is a blend of the four nearest.
    """
    if not smooth:
        numbers = _cell_numbers(*_reflect(places))
        return _take(features, numbers, dtype), _take(targets, numbers, torch.float32)
    blended_features = _blend(features, places, dtype)
    blended_targets = _blend(targets[..., None], places, torch.float32)[..., 0]
    # A cell without ink has no target, so it gets no weight in the blend.
    inked = _blend(features[..., channels.INK, None] > 0, places, torch.float32)[..., 0]
    return blended_features, (blended_targets / inked.clamp(min=1e-3)).clamp(max=1)
