"""Seed the global random generators, for a model that does not seed its own."""

import random
import sys

import numpy as np


def seed_everything(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if "torch" in sys.modules:  # Slow to import, and a model that needs it has done so.
        sys.modules["torch"].manual_seed(seed)
