"""Many small MLPs as one batched model: for each robot, several nets that each see their own columns."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from gridmedal.robots.models.ensemble.views import Views
from gridmedal.robots.world import Action

PREDICT_ROWS = 512


class Stack(nn.Module):
    mask: Tensor

    def __init__(self, mask: Tensor, widths: tuple[int, ...], same_start: bool = False) -> None:
        """`mask` is (robots, nets, columns). With `same_start`, only their inputs set a robot's nets apart."""
        super().__init__()
        robots, nets, columns = mask.shape

        def drawn(outputs: int, inputs: int, spread: float) -> Tensor:
            return (
                (torch.randn(robots, 1 if same_start else nets, outputs, inputs) * spread)
                .expand(-1, nets, -1, -1)
                .clone()
            )

        self.register_buffer("mask", mask)
        # One matrix holds the first layers of all a robot's nets, so that they share a single product.
        # Its last six rows in each net skip the hidden layers and add straight to the logits.
        self.first = nn.Parameter(drawn(widths[0] + len(Action), columns, 0.08) * mask.cpu()[:, :, None])
        self.first_bias = nn.Parameter(torch.zeros(robots, nets * (widths[0] + len(Action)), 1))
        layers = list(pairwise((*widths, len(Action))))
        self.later = nn.ParameterList(drawn(b, a, 0.5 / math.sqrt(a)).flatten(0, 1) for a, b in layers)
        self.biases = nn.ParameterList(torch.zeros(robots * nets, size, 1) for _, size in layers)
        self.to(mask.device)

    def forward(self, inputs: Tensor) -> Tensor:
        """(robots, rows, columns) to logits (robots, nets, 6, rows)."""
        robots, nets, width, _ = self.first.shape
        x = torch.baddbmm(self.first_bias, self.first.flatten(1, 2), inputs.mT).view(robots * nets, width, -1)
        x, direct = x.split([width - len(Action), len(Action)], 1)
        for weight, bias in zip(self.later, self.biases, strict=True):
            x = torch.baddbmm(bias, weight, functional.silu(x))
        return (x + direct).unflatten(0, (robots, nets))

    @torch.no_grad()
    def logits(self, views: Views, shown: Tensor | float = 1) -> Tensor:
        """For all rows of `views`. Columns where `shown` is 0 are held at their mean."""
        batches = torch.arange(views.rows.shape[1]).split(PREDICT_ROWS)
        return torch.cat([self(views.take(places) * shown) for places in batches], -1)
