"""One step of training: augment a batch, compute the loss and its gradient, and update the weights."""

from functools import cache, partial

import torch
from torch import Tensor, nn

from gridmedal.common.device import gains_from_bfloat16, sent
from gridmedal.common.seeding import seed_everything
from gridmedal.cuties.augment import augmented, drawn
from gridmedal.cuties.loss import segmentation_loss
from gridmedal.cuties.recipe import SHIPPED_NETS, Training
from gridmedal.cuties.training import muon
from gridmedal.cuties.training.compiling import Compiler
from gridmedal.cuties.training.cuda_graphs import Replayed, Work
from gridmedal.cuties.training.lanes import Lanes
from gridmedal.cuties.training.optimisers import make_optimisers, make_schedule
from gridmedal.cuties.training.wrapped_net import Segmenter


class Trainer:
    """A net with its optimisers. The hardware decides the precision, and which speed-ups are used."""

    def __init__(self, training: Training, steps: int, device: torch.device) -> None:
        seed_everything(training.seed)
        self.training, self._device = training, device
        self.model = Segmenter(training.net).on(device)

        mixed = gains_from_bfloat16(device) if training.mixed_precision == "auto" else training.mixed_precision
        self.precision = torch.bfloat16 if mixed else torch.float32
        wants_graphs = training.net.kind in SHIPPED_NETS if training.cuda_graphs == "auto" else training.cuda_graphs
        self.uses_graphs = wants_graphs and device.type == "cuda"
        self.compiler = Compiler(training.compiled, device)
        self._augment = self.compiler.compile(augmented)
        self._net_loss = self.compiler.compile(self._loss)

        # A GPU is fastest on the whole batch.
        self.lanes = Lanes(self.model, self._augmented_loss, training.lanes if device.type == "cpu" else 1)
        gradients = partial(self.compiler.attempt, self.lanes.gradients)
        self._gradients_at = cache(lambda side: self._as_graph(partial(gradients, side=side)))

        make_muon = partial(
            muon.Muon,
            map_groups=self.lanes.map,
            as_graph=self._as_graph,
            bfloat16_from=muon.least_side_for_bfloat16(device) if mixed else None,
        )
        self.optimisers = make_optimisers(self.model, training, make_muon)
        self.schedules = [make_schedule(optimiser, training, steps) for optimiser in self.optimisers]

    def _as_graph(self, work: Work) -> Work:
        return Replayed(work, self._device) if self.uses_graphs else work

    def logits(self, model: nn.Module, features: Tensor) -> Tensor:
        with torch.autocast(features.device.type, torch.bfloat16, enabled=self.precision == torch.bfloat16):
            return model(features.to(self.precision))

    def _loss(self, model: nn.Module, shown: Tensor, features: Tensor, targets: Tensor) -> Tensor:
        return segmentation_loss(self.logits(model, shown), features, targets, self.training.outline)

    def _augmented_loss(self, model: nn.Module, *batch: Tensor, side: int) -> Tensor:
        smooth = self.training.net.is_smooth
        return self._net_loss(model, *self._augment(*batch, side=side, smooth=smooth, dtype=self.precision))

    def step(self, features: Tensor, targets: Tensor, side: int) -> Tensor:
        """Learn from uint8 features (n, 128, 128, 13) and targets (n, 128, 128), at `side` cells. Returns the loss."""
        choices = (sent(choice, features.device) for choice in drawn(len(features), self.training.augmentation))
        loss, *gradients = self._gradients_at(side)(features, targets, *choices)
        for weight, gradient in zip(self.lanes.weights, gradients, strict=True):
            weight.grad = gradient
        for optimiser, schedule in zip(self.optimisers, self.schedules, strict=True):
            optimiser.step()
            schedule.step()
        return loss
