"""Predict with a fitted ensemble."""

import numpy as np
import torch
from scipy.special import softmax

from gridmedal.common.device import pick_device
from gridmedal.robots import forest
from gridmedal.robots.model import Model, matrix
from gridmedal.robots.models.ensemble.stack import Stack
from gridmedal.robots.models.ensemble.views import Views
from gridmedal.robots.table import Array, Table
from gridmedal.robots.world import ROBOTS, Action


def predict(model: Model, table: Table) -> Array:
    device, weights = pick_device(), model.arrays["weights"]
    rows = [np.flatnonzero(table["robot"] == robot) for robot in range(ROBOTS)]
    views = Views(table, rows, model.facts["views"], model.part("standards"), device)
    bars = model.arrays["bars"][table["holds"].astype(int)]
    chances = np.zeros((len(bars), len(Action)))
    for number, member in enumerate(model.facts["members"]):
        state = {name: torch.as_tensor(array, device=device) for name, array in model.part(f"stack{number}").items()}
        stack = Stack(state["mask"], tuple(member["widths"]))
        stack.load_state_dict(state)
        logits = stack.logits(views).mT.cpu().numpy()
        for robot, own in enumerate(rows):
            chances[own] += weights[robot, number] * softmax(logits[robot, :, : len(own)] + bars[own], -1).mean(axis=0)
    for robot, own in enumerate(rows):
        if len(own) and weights[robot, -1]:
            inputs = matrix(table, model.facts["tree_views"][robot], own)
            chances[own] += weights[robot, -1] * forest.probabilities(model.part(f"forest{robot}"), inputs)
    return chances
