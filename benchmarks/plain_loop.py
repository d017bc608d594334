"""The baseline of the edit-to-score loop: import torch, read the table, fit a small net, and score it."""

import sys

import pandas as pd
import torch
from torch import nn

EPOCHS, BATCH = 5, 256


def main(path: str) -> None:
    table = pd.read_parquet(path)
    inputs = torch.tensor(table.filter(like="published.").to_numpy("float32"))
    inputs = (inputs - inputs.mean(0)) / (inputs.std(0) + 1e-6)
    labels, held = torch.tensor(table["label"].to_numpy("int64")), torch.tensor(table["holdout"].to_numpy())
    net = nn.Sequential(nn.Linear(inputs.shape[1], 64), nn.ReLU(), nn.Linear(64, 6))
    optimiser = torch.optim.AdamW(net.parameters(), 0.01)
    fit_inputs, fit_labels = inputs[~held], labels[~held]
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(fit_labels)).split(BATCH):
            optimiser.zero_grad()
            nn.functional.cross_entropy(net(fit_inputs[rows]), fit_labels[rows]).backward()
            optimiser.step()
    print((net(inputs[held]).argmax(1) == labels[held]).float().mean().item())


if __name__ == "__main__":
    main(sys.argv[1])
