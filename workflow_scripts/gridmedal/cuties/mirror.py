"""The left-right mirror of features."""

from torch import Tensor

from gridmedal.cuties import channels


def mirrored(features: Tensor) -> Tensor:
    """Reverse the columns of (..., rows, columns, 13) and swap the side sub-blocks, so that `/` becomes `\\`."""
    return features.flip(-2)[..., channels.MIRRORED]
