"""A recipe's optimisers, and the schedules of their learning rates."""

from collections.abc import Callable

import torch
from torch import nn
from torch.optim import AdamW, Optimizer
from torch.optim.lr_scheduler import LambdaLR, LRScheduler, OneCycleLR

from gridmedal.cuties.recipe import Training
from gridmedal.cuties.training.muon import Muon

ONE_CYCLE_WARM_UP = 0.1
LINEAR_WARM_UP = 0.02


def make_optimisers(
    model: nn.Module, training: Training, make_muon: Callable[[list[torch.Tensor], float, float], Muon]
) -> list[Optimizer]:
    """`make_muon` takes the weights, the learning rate and the weight decay."""
    if training.muon_rate is None:
        return [AdamW(model.parameters(), training.learning_rate, weight_decay=training.weight_decay)]
    # Only convolutions without a bias go to Muon: batch norm follows them, so their scale is free.
    convolutions = [layer for layer in model.modules() if isinstance(layer, nn.Conv2d) and layer.bias is None]
    normed = [layer.weight for layer in convolutions if layer.weight.requires_grad]
    rest = [weight for weight in model.parameters() if not any(weight is other for other in normed)]
    adam = AdamW(rest, training.learning_rate, weight_decay=training.weight_decay, foreach=True)
    if not normed:
        return [adam]
    return [adam, make_muon(normed, training.muon_rate, training.weight_decay)]


def make_schedule(optimiser: Optimizer, training: Training, steps: int) -> LRScheduler:
    if training.schedule == "one_cycle" and not isinstance(optimiser, Muon):
        # torch divides by zero where the warm-up is exactly one step.
        return OneCycleLR(optimiser, training.learning_rate, max(steps, 11), pct_start=ONE_CYCLE_WARM_UP)
    return LambdaLR(optimiser, lambda step: min((step + 1) / (LINEAR_WARM_UP * steps + 1), 1 - step / steps))
