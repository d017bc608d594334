"""Choose where another image is laid over an image, and where the input is hidden.

- A *paste* is the other image's pet.
- A *decoy* is the other image's background, in the shape of a third pet. Without decoys, a net could tell a pasted
  pet by its sharp outline alone.
- A *box* is a rectangle of the other image, as in CutMix.
- *Holes* hide squares of the input. The net must still say what is there.
"""

import torch
from torch import Tensor
from torch.nn import functional

from gridmedal.cuties.recipe import Augmentation

ZOOM_FACTORS = (0.6, 0.8)
"""The other image is smaller: these multiply the two bounds of `zoom`."""
SHIFT = 56
"""In cells, so that the other image can lie anywhere."""
BOX_LEAST, BOX_RANGE = 0.15, 0.3
"""Half a box's height or width, as a share of the side."""
HOLE_GRID, HOLE_SHARE = 8, 0.3
"""An image with holes is cut into 8×8 squares, each of which is hidden with this probability."""


def is_used(settings: Augmentation) -> bool:
    return any((settings.paste, settings.decoy, settings.box, settings.holes))


def settings_of_the_other(settings: Augmentation) -> Augmentation:
    """Say how the image that is laid over is warped and recoloured."""
    zoom = tuple(bound * factor for bound, factor in zip(settings.zoom, ZOOM_FACTORS, strict=True))
    return settings.model_copy(update={"zoom": zoom, "shift": SHIFT})


def draw_overlays(count: int, settings: Augmentation) -> tuple[Tensor, Tensor, Tensor]:
    """Draw which images get a paste and a decoy (n, 2), their boxes (n, 4), and their holes (n, 1, 8, 8)."""
    chosen = torch.rand(count, 4) < torch.tensor([settings.paste, settings.decoy, settings.box, settings.holes])
    pastes_and_decoys, has_box, has_holes = chosen.split([2, 1, 1], dim=1)
    holes = (torch.rand(count, 1, HOLE_GRID, HOLE_GRID) < HOLE_SHARE) & has_holes[..., None, None]
    centres = torch.rand(count, 2)
    half_sizes = (BOX_LEAST + BOX_RANGE * torch.rand(count, 2)) * has_box
    return pastes_and_decoys.contiguous(), torch.cat([centres, half_sizes], 1), holes.float()


def find_covered(other_targets: Tensor, inside: Tensor, pastes_and_decoys: Tensor, boxes: Tensor) -> Tensor:
    """Find the cells (n, side, side) that show the other image. `inside` leaves out that image's reflections."""
    side = other_targets.shape[-1]
    pet = other_targets > 0.5
    paste, decoy = pastes_and_decoys.T[..., None, None]
    row, column, half_height, half_width = boxes.T[..., None, None]
    places = (torch.arange(side, device=pet.device) + 0.5) / side
    in_box = ((places[:, None] - row).abs() < half_height) & ((places - column).abs() < half_width)
    in_paste = paste & pet & inside
    in_decoy = decoy & (pet & inside).roll(2, 0) & ~pet
    return in_paste | in_decoy | in_box


def hide_holes(features: Tensor, holes: Tensor) -> Tensor:
    """Set the features (n, side, side, 13) to zero inside the holes."""
    kept = 1 - functional.interpolate(holes, features.shape[1])[:, 0, :, :, None].to(features.dtype)
    return features * kept
