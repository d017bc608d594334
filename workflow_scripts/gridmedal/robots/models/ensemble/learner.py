"""Train stacks of nets on some rows, and judge them on others."""

import itertools
import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from gridmedal.common.device import pick_device
from gridmedal.common.epochs import Epochs, Row
from gridmedal.robots.model import feature_names
from gridmedal.robots.models.ensemble.settings import Ensemble
from gridmedal.robots.models.ensemble.stack import Stack
from gridmedal.robots.models.ensemble.views import Choice, Views, standards
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import Action

MAX_BATCH, MIN_STEPS = 256, 16
WARM_UP = 0.05
BARRED = -30.0
FLOOR = 0.01
"""Added to a probability before its logarithm, so that a few confident mistakes do not decide a comparison."""


@torch.no_grad()
def _shrink_views(stack: Stack, member: Tensor, amount: float) -> None:
    """The group lasso's step: pull each view's weights toward zero as a whole."""
    norms = (stack.first.square().sum(2) @ member.mT).sqrt().clamp(min=1e-12)
    sizes = (stack.first.shape[2] * member.sum(2)[:, None]).sqrt()
    stack.first.mul_(((1 - amount * sizes / norms).clamp(min=0) @ member)[:, :, None])


class Learner:
    def __init__(self, table: Table, labels: Array, recipe: Ensemble, resume: Path) -> None:
        self.table, self.labels, self.recipe, self.device = table, labels, recipe, pick_device()
        self.standards = standards(table, feature_names(table))
        self._resumes = (resume / f"stack{number}.pt" for number in itertools.count())
        self.bars = np.full((2, len(Action)), BARRED, np.float32)
        """Added to the logits, by whether the robot holds something: bars the actions never seen in that state."""
        self.bars[table["holds"].astype(int), labels] = 0

    def views(self, rows: list[Array], choice: Choice) -> Views:
        return Views(self.table, rows, choice, self.standards, self.device)

    def _truth_and_bars(self, views: Views) -> tuple[Tensor, Tensor]:
        bars = self.bars[self.table["holds"][views.rows].astype(int)]
        truth = torch.as_tensor(self.labels[views.rows], device=self.device).long()
        return truth, torch.as_tensor(bars, device=self.device).mT[:, None]

    def train(
        self,
        views: Views,
        subsets: list[Choice],
        widths: tuple[int, ...],
        epochs: int,
        penalty: float = 0,
        lasso: float = 0,
        same_start: bool = False,
    ) -> Stack:
        """One net for each subset and robot. `penalty` weighs the squared weights against the summed loss."""
        torch.manual_seed(self.recipe.seed)
        stack = Stack(views.mask(subsets), widths, same_start)
        truth, bars = self._truth_and_bars(views)
        count = truth.shape[1]
        batch = min(MAX_BATCH, math.ceil(count / MIN_STEPS))
        steps = math.ceil(count / batch)
        groups: list[dict[str, Any]] = [
            {"params": [stack.first, *stack.later], "weight_decay": penalty / float(np.mean(views.counts))},
            {"params": [stack.first_bias, *stack.biases]},
        ]
        optimiser = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)

        def epoch(index: int) -> Row:
            total = torch.zeros((), device=self.device)
            for step, places in enumerate(torch.randperm(count).split(batch), index * steps):
                done = step / (epochs * steps)
                rate = self.recipe.learning_rate * min((step + 1) / (epochs * steps * WARM_UP), 1 - done)
                for group in optimiser.param_groups:
                    group["lr"] = rate
                logits = (stack(views.take(places)) + bars[..., places]).flatten(0, 1)
                loss = functional.cross_entropy(logits, truth[:, places].repeat_interleave(len(subsets), 0))
                optimiser.zero_grad()
                (loss * len(logits)).backward()
                assert stack.first.grad is not None
                stack.first.grad.mul_(stack.mask[:, :, None])  # Unseen columns start at zero, and so stay there.
                optimiser.step()
                if lasso:
                    _shrink_views(stack, views.member, rate * lasso)
                total += loss.detach()
            return {"loss": total.item() / steps}

        Epochs(next(self._resumes), [stack, optimiser], self.recipe.seed).run([1] * epochs, epoch)
        return stack

    def likelihoods(self, stack: Stack, views: Views, shown: Tensor | float = 1) -> Array:
        """Give each net's probability of the true action, (robots, nets, rows)."""
        truth, bars = self._truth_and_bars(views)
        chances = (stack.logits(views, shown) + bars).softmax(2)
        return chances.take_along_dim(truth[:, None, None], 2)[:, :, 0].cpu().numpy()

    def losses(self, stack: Stack, views: Views, shown: Tensor | float = 1) -> Array:
        """(robots, nets)."""
        return -np.log(self.likelihoods(stack, views, shown) + FLOOR).mean(axis=2)
