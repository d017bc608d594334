"""A fingerprint of what the feature code computes, so that no model is fed other features than it learnt from."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from gridmedal.cuties.features import glyph_features
from gridmedal.cuties.geometry import PIXELS
from gridmedal.cuties.ink import ink_of


def probe_render() -> NDArray[np.uint8]:
    """Make a fixed render of noise, (1280, 1280, 4), whose ink gets denser from top to bottom."""
    noise = np.frombuffer(hashlib.shake_128(b"probe").digest(PIXELS * PIXELS * 4), np.uint8).reshape(PIXELS, PIXELS, 4)
    density = np.arange(PIXELS)[:, None] // 5
    return noise * (noise[..., 3] < density)[..., None]


def feature_probe(ink_colour: str = "mean") -> str:
    pixels = probe_render()
    return hashlib.sha256(glyph_features(pixels, ink_of(pixels), ink_colour).tobytes()).hexdigest()[:16]
