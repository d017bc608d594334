"""Change an image's colours, and swap the channels of a mirrored one. One matrix product does both."""

import math

import torch
from torch import Tensor

from gridmedal.cuties import channels
from gridmedal.cuties.augmentations.warping import draw_signed
from gridmedal.cuties.recipe import Augmentation


def draw_mixes(flip: Tensor, settings: Augmentation) -> Tensor:
    """Draw a matrix for each image, (n, 13, 13), that takes its old channels to its new ones."""
    count = len(flip)
    unchanged, bands = torch.eye(len(channels.NAMES)), torch.eye(3)
    mixes = torch.where(flip[:, None, None], unchanged[channels.MIRRORED], unchanged)

    saturation = 1 + 2 * settings.colour * draw_signed(count, 1, 1)
    saturation = saturation * (torch.rand(count, 1, 1) >= settings.grey)
    # A colour is a grey plus its chroma. Changing the hue rotates the chroma about the axis of the greys.
    hue = math.radians(settings.hue) * draw_signed(count, 1, 1)
    chroma = (bands - 1 / 3) * hue.cos() + (bands.roll(1, 1) - bands.roll(-1, 1)) * hue.sin() / math.sqrt(3)
    gain = (settings.colour * (draw_signed(count, 1, 1) + draw_signed(count, 1, 3) / 2)).exp()
    mixes[:, channels.COLOUR, channels.COLOUR] = (1 / 3 + saturation * chroma) * gain
    return mixes


def mix_channels(features: Tensor, mixes: Tensor) -> Tensor:
    """Apply each image's matrix to its features (n, side, side, 13)."""
    return (features.flatten(1, 2) @ mixes.to(features.dtype)).unflatten(1, features.shape[1:3])
