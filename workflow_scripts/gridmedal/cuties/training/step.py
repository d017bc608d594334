"""A net with its optimisers and schedule, and one step of training."""

from collections.abc import Callable
from functools import cache, partial

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR, LRScheduler, OneCycleLR

from gridmedal.common.device import gains_from_bfloat16, sent
from gridmedal.cuties.augment import augmented, drawn
from gridmedal.cuties.loss import segmentation_loss
from gridmedal.cuties.recipe import Training
from gridmedal.cuties.training.cuda_graphs import Replayed, Work
from gridmedal.cuties.training.lanes import Lanes
from gridmedal.cuties.training.muon import Muon
from gridmedal.cuties.training.wrapped_net import Segmenter

ONE_CYCLE_WARM_UP = 0.1
LINEAR_WARM_UP = 0.02


def _optimisers(
    model: Segmenter, training: Training, lanes: Lanes, recorded: Callable[[Work], Work], rough: bool
) -> list[torch.optim.Optimizer]:
    if training.muon_rate is None:
        return [torch.optim.AdamW(model.parameters(), training.learning_rate, weight_decay=training.weight_decay)]
    # Only convolutions without a bias go to Muon: batch norm follows them, so their scale is free.
    normed = [
        m.weight for m in model.modules() if isinstance(m, nn.Conv2d) and m.bias is None and m.weight.requires_grad
    ]
    rest = [weight for weight in model.parameters() if not any(weight is other for other in normed)]
    adam = torch.optim.AdamW(rest, training.learning_rate, weight_decay=training.weight_decay, foreach=True)
    muon = [Muon(normed, training.muon_rate, training.weight_decay, lanes.map, recorded, rough)] if normed else []
    return [adam, *muon]


def _schedule(optimiser: torch.optim.Optimizer, training: Training, steps: int) -> LRScheduler:
    if training.schedule == "one_cycle" and not isinstance(optimiser, Muon):
        # torch divides by zero where the warm-up is exactly one step.
        return OneCycleLR(optimiser, training.learning_rate, max(steps, 11), pct_start=ONE_CYCLE_WARM_UP)
    return LambdaLR(optimiser, lambda step: min((step + 1) / (LINEAR_WARM_UP * steps + 1), 1 - step / steps))


class Trainer:
    def __init__(self, training: Training, steps: int, device: torch.device) -> None:
        torch.manual_seed(training.seed)
        self.training = training
        self.model = Segmenter(training.net).on(device)
        mixed = gains_from_bfloat16(device) if training.mixed_precision == "auto" else training.mixed_precision
        self.precision = torch.bfloat16 if mixed else torch.float32
        # A GPU is fastest on the whole batch, and torch cannot compile from two threads.
        count = training.lanes if device.type == "cpu" and not training.compiled else 1
        self._net_loss = torch.compile(self._loss, dynamic=False) if training.compiled else self._loss
        self.lanes = lanes = Lanes(self.model, self._augmented_loss, count)

        def recorded(work: Work) -> Work:
            return Replayed(work, device) if training.cuda_graphs and device.type == "cuda" else work

        self._gradients_at = cache(lambda side: recorded(partial(lanes.gradients, side=side)))
        self.optimisers = _optimisers(self.model, training, lanes, recorded, mixed and device.type == "cpu")
        self.schedules = [_schedule(optimiser, training, steps) for optimiser in self.optimisers]

    def logits(self, model: nn.Module, features: Tensor) -> Tensor:
        with torch.autocast(features.device.type, torch.bfloat16, enabled=self.precision == torch.bfloat16):
            return model(features.to(self.precision))

    def _loss(self, model: nn.Module, features: Tensor, targets: Tensor) -> Tensor:
        return segmentation_loss(self.logits(model, features), features, targets, self.training.outline)

    def _augmented_loss(self, model: nn.Module, *batch: Tensor, side: int) -> Tensor:
        return self._net_loss(model, *augmented(*batch, side=side, dtype=self.precision))

    def step(self, features: Tensor, targets: Tensor, side: int) -> Tensor:
        choices = (sent(choice, features.device) for choice in drawn(len(features), self.training.augmentation))
        loss, *gradients = self._gradients_at(side)(features, targets, *choices)
        for weight, gradient in zip(self.lanes.weights, gradients, strict=True):
            weight.grad = gradient
        for optimiser, schedule in zip(self.optimisers, self.schedules, strict=True):
            optimiser.step()
            schedule.step()
        return loss
