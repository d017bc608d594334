"""Compute the loss: cross-entropy on cells with ink, plus one minus the ink-weighted soft Dice, as published.

A recipe's `outline` adds a cross-entropy on the cells near the pet's outline.

To check a change: `gridmedal compare cuties --seeds 3`.
"""

from torch import Tensor
from torch.nn import functional

from gridmedal.cuties import channels

BLOCK = 4


def soft_dice(logits: Tensor, features: Tensor, targets: Tensor) -> Tensor:
    """Compute each image's Dice (n,), with probabilities in place of decisions."""
    ink, pet = features[..., channels.INK].float() / 255, logits.sigmoid()
    return (2 * (ink * pet * targets).sum((1, 2)) + 1) / ((ink * (pet + targets)).sum((1, 2)) + 1)


def near_outline(inked: Tensor, targets: Tensor) -> Tensor:
    """Weigh each cell (n, side, side): 1 if half of the inked cells around it are pet, and 0 if all or none are."""

    def mean_around(cells: Tensor) -> Tensor:
        blocks = functional.avg_pool2d(cells[:, None], BLOCK)
        return functional.avg_pool2d(blocks, kernel_size=3, stride=1, padding=1)

    share = mean_around(targets) / mean_around(inked).clamp(min=1e-3)
    return functional.interpolate(4 * share * (1 - share), scale_factor=BLOCK)[:, 0]


def segmentation_loss(logits: Tensor, features: Tensor, targets: Tensor, outline: float = 0) -> Tensor:
    """`logits` and `targets` are (n, side, side), and `features` (n, side, side, 13) on a scale of 0 to 255."""
    inked = (features[..., channels.INK] > 0).float()
    weights = inked / inked.sum().clamp(min=1)
    if outline:
        band = inked * near_outline(inked, targets)
        weights = weights + outline * band / band.sum().clamp(min=1)
    entropy = functional.binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")
    return entropy + 1 - soft_dice(logits, features, targets).mean()
