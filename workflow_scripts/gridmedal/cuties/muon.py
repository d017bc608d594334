"""Muon (Jordan et al., 2024) for convolutions.

torch's own takes matrices only and works in bfloat16, which most CPUs emulate slowly.
"""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
ROUNDS = 5


def orthogonalised(matrix: Tensor) -> Tensor:
    """Push the singular values toward 1. The rounds run on the small Gram matrix, not on the wide one."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    gram = matrix @ matrix.T
    product = None
    for remaining in reversed(range(ROUNDS)):
        factor = torch.addmm(gram, gram, gram, beta=b, alpha=c)
        factor.diagonal().add_(a)
        product = factor if product is None else factor @ product
        if remaining:
            gram = factor @ gram @ factor
    assert product is not None
    return product @ matrix


def _update(gradient: Tensor, momentum: Tensor) -> Tensor:
    ahead = gradient.lerp(momentum.lerp_(gradient, 1 - MOMENTUM), MOMENTUM).permute(0, 2, 3, 1)
    return orthogonalised(ahead.flatten(1)).reshape(ahead.shape).permute(0, 3, 1, 2)


class Muon(torch.optim.Optimizer):
    def __init__(
        self, weights: list[Tensor], lr: float, weight_decay: float, spread: Callable[..., Iterable[Tensor]]
    ) -> None:
        """`spread` is `map`, or a pool's."""
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay})
        self._spread = spread
        for weight in weights:
            self.state[weight]["momentum"] = torch.zeros_like(weight)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            weights = group["params"]
            updates = self._spread(_update, [w.grad for w in weights], [self.state[w]["momentum"] for w in weights])
            for weight, update in zip(weights, list(updates), strict=True):
                weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=group["lr"])
