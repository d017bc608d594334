import random

import numpy as np
import torch

from gridmedal.common.epochs import Epochs
from gridmedal.common.seeding import seed_everything


def draws():
    return random.random(), np.random.rand(), np.random.default_rng().random(), torch.rand(()).item()


def test_the_seed_decides_every_generator():
    seen = []
    for seed in (0, 0, 1):
        seed_everything(seed)
        seen.append(draws())
    assert seen[0] == seen[1] and not set(seen[0]) & set(seen[2])
    assert np.random.default_rng().random() != np.random.default_rng().random()


def test_a_resumed_training_draws_what_an_unbroken_one_does(tmp_path):
    def epoch(_):
        return {"loss": sum(draws())}

    unbroken = Epochs(tmp_path / "unbroken.pt", [], seed=3).run([1, 1], epoch)
    Epochs(tmp_path / "resumed.pt", [], seed=3).run([1], epoch)
    draws()
    assert Epochs(tmp_path / "resumed.pt", [], seed=3).run([1, 1], epoch) == unbroken
