"""The grid of benchmarks/search.py as a student would write it in PyTorch, without a DataLoader."""

import json
import sys
from itertools import product

import numpy as np
import torch
from torch import Tensor, nn

TRAIN, SEEDS = 48_000, 3


def fit(x: Tensor, y: Tensor, rate: str, width: str, activation: str, seed: int) -> float:
    torch.manual_seed(seed)
    bend = nn.ReLU() if activation == "relu" else nn.Tanh()
    network = nn.Sequential(nn.Linear(784, int(width)), bend, nn.Linear(int(width), 10))
    optimiser = torch.optim.AdamW(network.parameters(), float(rate), weight_decay=0)
    for _ in range(2):
        for rows in torch.randperm(TRAIN).split(256):
            optimiser.zero_grad()
            torch.autograd.backward(nn.functional.cross_entropy(network(x[rows]), y[rows]))
            optimiser.step()
    with torch.no_grad():
        return float((network(x[TRAIN:]).argmax(dim=1) == y[TRAIN:]).float().mean())


if __name__ == "__main__":
    path, *lists = sys.argv[1:]
    with np.load(path) as file:
        x, y = torch.tensor(file["x_train"]).flatten(1) / 255, torch.tensor(file["y_train"]).long()
    cells = product(*(text.split(",") for text in lists))
    scores = [[fit(x, y, r, w, a, seed) for seed in range(SEEDS)] for r, w, a in cells]
    print(json.dumps({"val_accuracy": np.mean(scores, axis=1).max()}))
