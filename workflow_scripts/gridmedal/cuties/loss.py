"""The published loss, and a term for the pet's outline.

The published one is cross-entropy on cells with ink, plus one minus the ink-weighted soft Dice.
"""

from torch import Tensor
from torch.nn import functional

from gridmedal.cuties import channels

BLOCK = 4


def soft_dice(logits: Tensor, features: Tensor, targets: Tensor) -> Tensor:
    """One value an image."""
    ink, pet = features[..., channels.INK].float() / 255, logits.sigmoid()
    return (2 * (ink * pet * targets).sum((1, 2)) + 1) / ((ink * (pet + targets)).sum((1, 2)) + 1)


def near_outline(inked: Tensor, targets: Tensor) -> Tensor:
    """1 for a cell if half of the inked cells in the 3×3 blocks around it are pet, and 0 if all or none are."""
    pet, ink = (functional.avg_pool2d(functional.avg_pool2d(x[:, None], BLOCK), 3, 1, 1) for x in (targets, inked))
    share = pet / ink.clamp(min=1e-3)
    return functional.interpolate(4 * share * (1 - share), scale_factor=BLOCK)[:, 0]


def segmentation_loss(logits: Tensor, features: Tensor, targets: Tensor, outline: float = 0) -> Tensor:
    inked = (features[..., channels.INK] > 0).float()
    weights = inked / inked.sum().clamp(min=1)
    if outline:
        band = inked * near_outline(inked, targets)
        weights = weights + outline * band / band.sum().clamp(min=1)
    entropy = functional.binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")
    return entropy + 1 - soft_dice(logits, features, targets).mean()
