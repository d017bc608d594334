"""A net with its optimisers and schedule, and one step of training."""

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR, LRScheduler, OneCycleLR

from gridmedal.cuties.augment import augmented
from gridmedal.cuties.loss import segmentation_loss
from gridmedal.cuties.muon import Muon
from gridmedal.cuties.nets import Segmenter
from gridmedal.cuties.recipe import Training

ONE_CYCLE_WARM_UP = 0.1
LINEAR_WARM_UP = 0.02


def _optimisers(model: Segmenter, training: Training) -> list[torch.optim.Optimizer]:
    if training.muon_rate is None:
        return [torch.optim.AdamW(model.parameters(), training.learning_rate, weight_decay=training.weight_decay)]
    # Only convolutions without a bias go to Muon: batch norm follows them, so their scale is free.
    normed = [m.weight for m in model.modules() if isinstance(m, nn.Conv2d) and m.bias is None]
    rest = [weight for weight in model.parameters() if not any(weight is other for other in normed)]
    return [
        torch.optim.AdamW(rest, training.learning_rate, weight_decay=training.weight_decay, foreach=True),
        Muon(normed, training.muon_rate, training.weight_decay),
    ][: 2 if normed else 1]


def _schedule(optimiser: torch.optim.Optimizer, training: Training, steps: int) -> LRScheduler:
    if training.schedule == "one_cycle" and not isinstance(optimiser, Muon):
        # torch divides by zero where the warm-up is exactly one step.
        return OneCycleLR(optimiser, training.learning_rate, max(steps, 11), pct_start=ONE_CYCLE_WARM_UP)
    return LambdaLR(optimiser, lambda step: min((step + 1) / (LINEAR_WARM_UP * steps + 1), 1 - step / steps))


class Trainer:
    def __init__(self, training: Training, steps: int, device: torch.device) -> None:
        torch.manual_seed(training.seed)
        self.training = training
        self.model = Segmenter(training.net).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.optimisers = _optimisers(self.model, training)
        self.schedules = [_schedule(optimiser, training, steps) for optimiser in self.optimisers]

    def step(self, features: Tensor, targets: Tensor, side: int) -> Tensor:
        features, targets = augmented(features, targets, side, self.training.augmentation)
        loss = segmentation_loss(self.model(features), features, targets)
        self.model.zero_grad()
        loss.backward()
        for optimiser, schedule in zip(self.optimisers, self.schedules, strict=True):
            optimiser.step()
            schedule.step()
        return loss.detach()
