"""Check that `channels.MIRRORED` does to the features what a mirror does to the image."""

import numpy as np
from numpy.typing import NDArray

from gridmedal.cuties import channels
from gridmedal.cuties.data.probe import probe_render
from gridmedal.cuties.features import glyph_features
from gridmedal.cuties.ink import ink_of
from gridmedal.errors import UserError

TOLERANCE = 0.1
"""Of a channel's mean step from one cell to the next. Rounding stays far below it."""


def _by_channel(features: NDArray[np.uint8]) -> NDArray[np.float32]:
    return np.moveaxis(features, -1, 0).astype(np.float32)


def check_channels(ink_colour: str) -> None:
    render = probe_render()
    mirror = np.ascontiguousarray(render[:, ::-1])
    original = _by_channel(glyph_features(render, ink_of(render), ink_colour))[:, :, ::-1]
    if len(original) != len(channels.NAMES):
        raise UserError(
            f"features.py computes {len(original)} channels, and channels.py names {len(channels.NAMES)}. Name each."
        )
    if not channels.USE_THE_MIRROR:
        return
    sources = []
    for name, declared, wanted in zip(
        channels.NAMES, channels.MIRRORED, _by_channel(glyph_features(mirror, ink_of(mirror), ink_colour)), strict=True
    ):
        allowed = TOLERANCE * np.abs(np.diff(wanted)).mean() + 1e-3
        if np.abs(original[declared] - wanted).mean() <= allowed:
            sources.append(declared)
            continue
        errors = np.abs(original - wanted).mean(axis=(1, 2))
        if errors.min() > allowed:
            raise UserError(
                f"The channel `{name}` has no mirror image: no channel of an image holds what it holds for the "
                "mirrored image. Training and prediction both mirror. Make the features symmetric from left to right, "
                "or set USE_THE_MIRROR = False in cuties/channels.py."
            )
        sources.append(int(errors.argmin()))
    if wrong := [number for number, source in enumerate(sources) if source != channels.MIRRORED[number]]:
        name, partner = channels.NAMES[wrong[0]], channels.NAMES[sources[wrong[0]]]
        raise UserError(
            f"A mirror turns the channel `{partner}` into `{name}`, but cuties/channels.py does not say so, for "
            f"{len(wrong)} of {len(sources)} channels. "
            f"Put `left` and `right` into their names, or set MIRRORED = {sources} there."
        )
