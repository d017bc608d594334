"""Train a net that maps standardised features (n, inputs) to logits (n, 6), for all robots or for each."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from gridmedal.common.device import pick_device
from gridmedal.common.epochs import Epochs, Row
from gridmedal.common.seeding import seed_everything
from gridmedal.errors import UserError
from gridmedal.robots.model import Model
from gridmedal.robots.per_robot import fit_each, input_columns, predict_each
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import ROBOTS, Action

PREDICT_ROWS = 4096
NewNet = Callable[[int], nn.Module]
"""Takes the number of inputs."""


@dataclass
class Training:
    per_robot: bool
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    seed: int


def _as_inputs(columns: Array, per_robot: bool) -> Array:
    """The first column is the robot's id. A net for all robots gets it one-hot, and a net for one does without."""
    features = columns[:, 1:].astype(np.float32)
    return features if per_robot else np.hstack([np.eye(ROBOTS, dtype=np.float32)[columns[:, 0].astype(int)], features])


def _standardise(inputs: Array, standard: Array) -> Tensor:
    """`standard` has each input's mean and spread. A missing value becomes the mean."""
    return torch.from_numpy(np.nan_to_num((inputs - standard[0]) / standard[1])).to(pick_device())


def _make(new_net: NewNet, inputs: int) -> nn.Module:
    net = new_net(inputs)
    if not isinstance(net, nn.Module):
        raise UserError(f"build() returns {net!r:.60}. Return a torch.nn.Module.")
    with torch.no_grad():  # This also gives lazy layers their sizes.
        logits = net.eval()(torch.zeros(2, inputs))
    if getattr(logits, "shape", None) != (2, len(Action)):
        found = tuple(logits.shape) if isinstance(logits, Tensor) else f"a {type(logits).__name__}"
        raise UserError(f"The net returns {found} for an input of (2, {inputs}). It must return logits of (2, 6).")
    return net.to(pick_device())


def _train(inputs: Array, actions: Array, new_net: NewNet, training: Training, resume: Path) -> dict[str, Array]:
    spread = np.nanstd(inputs, axis=0)
    standard = np.stack([np.nanmean(inputs, axis=0), np.where(spread > 1e-6, spread, 1)])
    features, truth = _standardise(inputs, standard), torch.as_tensor(actions, device=pick_device()).long()
    seed_everything(training.seed)
    net = _make(new_net, inputs.shape[1]).train()
    steps = math.ceil(len(truth) / training.batch_size)
    optimiser = torch.optim.AdamW(
        net.parameters(), training.learning_rate, weight_decay=training.weight_decay, fused=True
    )
    # torch divides by zero where the warm-up is exactly one step.
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, training.learning_rate, max(steps * training.epochs, 11))

    def epoch(_: int) -> Row:
        total = torch.zeros((), device=truth.device)
        for rows in torch.randperm(len(truth)).tensor_split(steps):
            loss = functional.cross_entropy(net(features[rows]), truth[rows])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.detach()
        return {"loss": total.item() / steps}

    Epochs(resume, [net, optimiser, schedule], training.seed).run([1] * training.epochs, epoch)
    weights = {f"weights.{name}": tensor.cpu().numpy() for name, tensor in net.state_dict().items()}
    return weights | {"standard": standard}


def fit_nets(table: Table, labels: Array, new_net: NewNet, training: Training, resume: Path) -> Model:
    resumes = (resume / f"net{number}.pt" for number in itertools.count())

    def train(columns: Array, actions: Array) -> dict[str, Array]:
        return _train(_as_inputs(columns, training.per_robot), actions, new_net, training, next(resumes))

    model = Model({"columns": input_columns(table), "per_robot": training.per_robot})
    for number, arrays in enumerate(fit_each(table, labels, training.per_robot, train)):
        model.add(f"net{number}", arrays)
    return model


@torch.no_grad()
def predict_with_nets(model: Model, table: Table, new_net: NewNet) -> Array:
    def by_net(number: int, columns: Array) -> Array:
        arrays = model.part(f"net{number}")
        features = _standardise(_as_inputs(columns, model.facts["per_robot"]), arrays.pop("standard"))
        net = _make(new_net, features.shape[1])
        net.load_state_dict({name.removeprefix("weights."): torch.from_numpy(array) for name, array in arrays.items()})
        return torch.cat([net(rows).softmax(1) for rows in features.split(PREDICT_ROWS)]).cpu().numpy()

    return predict_each(table, model.facts["columns"], model.facts["per_robot"], by_net)
