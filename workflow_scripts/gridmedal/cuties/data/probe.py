"""A fingerprint of what the feature code computes, so that no model is fed other features than it learnt from."""

import hashlib

import numpy as np

from gridmedal.cuties.features import glyph_features
from gridmedal.cuties.geometry import PIXELS
from gridmedal.cuties.ink import ink_of


def feature_probe(ink_colour: str = "mean") -> str:
    noise = np.frombuffer(hashlib.shake_128(b"probe").digest(PIXELS * PIXELS * 4), np.uint8).reshape(PIXELS, PIXELS, 4)
    density = np.arange(PIXELS)[:, None] // 5
    pixels = noise * (noise[..., 3] < density)[..., None]
    return hashlib.sha256(glyph_features(pixels, ink_of(pixels), ink_colour).tobytes()).hexdigest()[:16]
