"""Seed the global random generators, for a model that does not seed its own."""

import random
import sys

import numpy as np


def seed_everything(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    # `np.random.default_rng()` asks this function for a seed when it is given none.
    np.random.bit_generator.randbits = random.Random(seed).getrandbits  # type: ignore[attr-defined]
    if "torch" in sys.modules:  # Slow to import, and a model that needs it has done so.
        sys.modules["torch"].manual_seed(seed)
