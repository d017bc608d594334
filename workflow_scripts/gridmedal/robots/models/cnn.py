"""Train the published net: convolutions on the planes, joined to the 37 features, with a head for each robot.

To check a change: `gridmedal compare robots --seeds 3 --config robots_recipe=reference`.
"""

import math
from pathlib import Path
from typing import Literal

import torch
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from gridmedal.common.device import layout, pick_device
from gridmedal.common.epochs import Epochs, Row
from gridmedal.common.settings import Settings
from gridmedal.robots.model import Model, feature_names, matrix
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import ROBOTS, SIZE, Action

WIDTH, DENSE, DROPOUT, WARM_UP = 64, 256, 0.2, 0.3
CENTRED_SIZE = 2 * SIZE - 1
PREDICT_ROWS = 512


class Cnn(Settings):
    model: Literal["cnn"]
    features: tuple[Literal["published"], Literal["planes"]] = ("published", "planes")
    epochs: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat = 1e-4
    centred: bool = False
    seed: NonNegativeInt = 0


class Inputs:
    """A table's columns on the device, still in their compact types."""

    def __init__(self, table: Table, columns: list[str], centred: bool, device: torch.device) -> None:
        arrays = [table[name] for name in ("planes.maps", "planes.constants", "cell", "robot")]
        self.maps, self.constants, self.cell, self.robot = (torch.as_tensor(array, device=device) for array in arrays)
        self.features = torch.as_tensor(matrix(table, columns), device=device)
        self.centred = centred

    def take(self, rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Planes (n, 26, side, side), features (n, 37) and robots (n,)."""
        maps = self.maps[rows].view(len(rows), -1, SIZE, SIZE).permute(0, 2, 3, 1).float()
        if self.centred:
            maps = functional.pad(maps, (0, 0, *[SIZE - 1] * 4))
            span, cell = torch.arange(CENTRED_SIZE, device=maps.device), self.cell[rows, None, None]
            each = torch.arange(len(rows), device=maps.device)[:, None, None]
            maps = maps[each, cell // SIZE + span[:, None], cell % SIZE + span]
        constants = self.constants[rows, None, None].float().expand(*maps.shape[:3], -1)
        planes = torch.cat([maps, constants], 3).permute(0, 3, 1, 2).contiguous(memory_format=layout(maps.device))
        return planes, self.features[rows].float(), self.robot[rows].long()


class Net(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, inputs: Inputs) -> None:
        super().__init__()
        _, planes, side, _ = inputs.take(torch.arange(1))[0].shape
        features = inputs.features.float()
        self.register_buffer("mean", features.mean(0))
        self.register_buffer("spread", features.std(0, correction=0))
        self.spread[self.spread == 0] = 1
        layers = [(nn.Conv2d(before, WIDTH, 3, padding=1), nn.ReLU()) for before in (planes, WIDTH, WIDTH)]
        self.convolutions = nn.Sequential(*(layer for pair in layers for layer in pair), nn.Flatten())
        self.dense = nn.Sequential(nn.Linear(WIDTH * side**2 + len(self.mean), DENSE), nn.ReLU(), nn.Dropout(DROPOUT))
        self.heads = nn.Linear(DENSE, ROBOTS * len(Action))
        self.to(features.device)

    def forward(self, planes: Tensor, features: Tensor, robots: Tensor) -> Tensor:
        joined = torch.cat([self.convolutions(planes), (features - self.mean) / self.spread], 1)
        logits: Tensor = self.heads(self.dense(joined)).view(len(robots), ROBOTS, len(Action))
        return logits.take_along_dim(robots[:, None, None], 1)[:, 0]


def fit(table: Table, labels: Array, recipe: Cnn, resume: Path) -> Model:
    device, columns = pick_device(), feature_names(table, "published.")
    inputs, truth = Inputs(table, columns, recipe.centred, device), torch.as_tensor(labels, device=device).long()
    torch.manual_seed(recipe.seed)
    net = Net(inputs)
    steps = math.ceil(len(truth) / recipe.batch_size)
    optimiser = torch.optim.AdamW(net.parameters(), recipe.learning_rate, weight_decay=recipe.weight_decay)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, recipe.learning_rate, steps * recipe.epochs, pct_start=WARM_UP
    )

    def epoch(_: int) -> Row:
        total = torch.zeros((), device=device)
        for rows in torch.randperm(len(truth)).split(recipe.batch_size):
            loss = functional.cross_entropy(net(*inputs.take(rows)), truth[rows])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.detach()
        return {"loss": total.item() / steps}

    Epochs(resume / "net.pt", [net, optimiser, schedule], recipe.seed).run([1] * recipe.epochs, epoch)
    weights = {name: tensor.cpu().numpy() for name, tensor in net.state_dict().items()}
    return Model({"columns": columns, "centred": recipe.centred}, weights)


@torch.no_grad()
def predict(model: Model, table: Table) -> Array:
    inputs = Inputs(table, model.facts["columns"], model.facts["centred"], pick_device())
    net = Net(inputs).eval()
    net.load_state_dict({name: torch.from_numpy(array) for name, array in model.arrays.items()})
    batches = torch.arange(len(table["robot"])).split(PREDICT_ROWS)
    return torch.cat([net(*inputs.take(rows)).softmax(1) for rows in batches]).cpu().numpy()
