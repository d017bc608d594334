"""Compute a batch's gradient in parts, side by side.

A small net's operations divide poorly among CPU threads. A thread that takes its own images through the whole net
never waits for another. Each part has its own batch-norm statistics, however many threads there are.
"""

import copy
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

Loss = Callable[..., Tensor]
"""Takes the model, then a lane's rows of each tensor of the batch, then keywords."""


class Lanes:
    def __init__(self, model: nn.Module, loss: Loss, count: int) -> None:
        self.weights, self._loss = [weight for weight in model.parameters() if weight.requires_grad], loss
        # The copies share the weights. Only the model's own running statistics are ever used.
        self._models = [model, *(copy.deepcopy(model, {id(w): w for w in self.weights}) for _ in range(count - 1))]
        threads = torch.get_num_threads()
        workers = min(count, threads)
        self._share = threads // workers
        self.map: Callable[..., Iterator[Any]] = map
        if workers > 1:
            self.map = ThreadPoolExecutor(workers, initializer=_take_threads, initargs=(self._share,)).map

    @contextmanager
    def sharing_the_cores(self) -> Iterator[None]:
        """The calling thread takes only a lane's share too. Its idle helpers would spin on the lanes' cores."""
        threads = torch.get_num_threads()
        torch.set_num_threads(self._share)
        try:
            yield
        finally:
            torch.set_num_threads(threads)

    def gradients(self, *batch: Tensor, **keywords: Any) -> list[Tensor]:
        """The loss, then the gradient of each of the model's weights."""

        def part(model: nn.Module, *rows: Tensor) -> tuple[Tensor, ...]:
            loss = self._loss(model, *rows, **keywords) * (len(rows[0]) / len(batch[0]))
            return loss.detach(), *torch.autograd.grad(loss, self.weights, materialize_grads=True)

        count = min(len(self._models), max(len(batch[0]) // 2, 1))  # Batch norm needs two images.
        parts = self.map(part, self._models, *(tensor.tensor_split(count) for tensor in batch))
        return [sum(rest, first) for first, *rest in zip(*parts, strict=True)]


def _take_threads(count: int) -> None:
    torch.get_num_threads()  # A thread's first call into torch resets its count.
    torch.set_num_threads(count)
