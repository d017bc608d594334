"""The published loss: cross-entropy on cells with ink, plus one minus the ink-weighted soft Dice."""

from torch import Tensor
from torch.nn import functional

from gridmedal.cuties import channels


def soft_dice(logits: Tensor, features: Tensor, targets: Tensor) -> Tensor:
    """One value an image."""
    ink, pet = features[..., channels.INK] / 255, logits.sigmoid()
    return (2 * (ink * pet * targets).sum((1, 2)) + 1) / ((ink * (pet + targets)).sum((1, 2)) + 1)


def segmentation_loss(logits: Tensor, features: Tensor, targets: Tensor) -> Tensor:
    inked = (features[..., channels.INK] > 0).float()
    entropy = functional.binary_cross_entropy_with_logits(logits, targets, inked, reduction="sum")
    return entropy / inked.sum().clamp(min=1) + 1 - soft_dice(logits, features, targets).mean()
