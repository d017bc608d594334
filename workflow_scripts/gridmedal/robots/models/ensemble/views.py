"""Each robot's rows of its chosen views, side by side, as one padded tensor."""

import numpy as np
import torch
from torch import Tensor

from gridmedal.robots.model import matrix
from gridmedal.robots.table import Array, Table

NARROW = 8
"""A view of at most this many columns is narrow."""
NARROW_SCALE, WIDE_SCALE = 0.55, 0.3
"""Root mean square of a standardised view. With one penalty on all weights, a smaller scale is a firmer prior."""
SAMPLE = 20_000

Choice = list[list[str]]
"""Names of views, for each robot."""


def width(table: Table, view: str) -> int:
    return int(table[view][0].size)


def standards(table: Table, views: list[str]) -> dict[str, Array]:
    """For each view (2, width): the means of its columns, and one scale for them all."""
    found = {}
    for view in views:
        values = matrix(table, [view], slice(None, None, 1 + len(table[view]) // SAMPLE)).astype(np.float64)
        spread = np.sqrt(values.var(axis=0).mean())
        scale = (NARROW_SCALE if values.shape[1] <= NARROW else WIDE_SCALE) / spread if spread else 0
        found[view] = np.stack([values.mean(axis=0), np.full(values.shape[1], scale)]).astype(np.float32)
    return found


class Views:
    def __init__(
        self, table: Table, rows: list[Array], choice: Choice, standard: dict[str, Array], device: torch.device
    ) -> None:
        """Robots with fewer rows repeat them. `member` is (robots, views, columns): 1 where a column is the view's."""
        self.choice, self.counts = choice, [len(own) for own in rows]
        self.rows = np.stack([np.resize(own, max(self.counts)) for own in rows])
        widths = [[width(table, view) for view in views] for views in choice]
        columns = max(map(sum, widths))
        small = all(table[view].dtype in (np.int8, np.uint8, np.bool_) for views in choice for view in views)
        values = np.zeros((*self.rows.shape, columns), np.int16 if small else np.float32)
        scaling = np.zeros((2, len(choice), 1, columns), np.float32)
        member = np.zeros((len(choice), max(map(len, choice)), columns), np.float32)
        for robot, views in enumerate(choice):
            edges = np.cumsum([0, *widths[robot]])
            for number, view in enumerate(views):
                span = slice(edges[number], edges[number + 1])
                values[robot, :, span] = matrix(table, [view], self.rows[robot])
                scaling[:, robot, 0, span] = standard[view]
                member[robot, number, span] = 1
        self._values, self.member = torch.as_tensor(values, device=device), torch.as_tensor(member, device=device)
        self._mean, self._scale = torch.as_tensor(scaling, device=device)

    def take(self, places: Tensor) -> Tensor:
        """Standardised (robots, len(places), columns)."""
        return (self._values.index_select(1, places.to(self._values.device)) - self._mean).mul_(self._scale)

    def mask(self, subsets: list[Choice]) -> Tensor:
        """(robots, nets, columns), where net n of robot r sees the views `subsets[n][r]`."""
        seen = torch.zeros(len(self.choice), len(subsets), self.member.shape[1])
        for net, subset in enumerate(subsets):
            for robot, views in enumerate(subset):
                seen[robot, net, [self.choice[robot].index(view) for view in views]] = 1
        return seen.to(self.member.device) @ self.member
