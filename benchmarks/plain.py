"""The baseline for training: the original bn-5 recipe as one would write it in plain PyTorch."""

from collections.abc import Iterator

import torch
from torch import nn

from mlp_core.data.datasets import Part, load_split
from mlp_core.data.sources.shipped import MNIST

STEPS, BATCH = 30_000, 32


def tensors(part: Part, device: str = "cpu") -> tuple[torch.Tensor, torch.Tensor]:
    images, labels = (torch.tensor(array, device=device) for array in load_split(MNIST, part))
    return images.flatten(1) / 255, labels


class PlainLoop:
    def __init__(self, seed: int, device: str = "cpu") -> None:
        torch.manual_seed(seed)
        blocks = [(nn.Linear(n, 100), nn.BatchNorm1d(100), nn.Tanh()) for n in (784, *[100] * 4)]
        layers = [layer for block in blocks for layer in block]
        self.network = nn.Sequential(*layers, nn.Linear(100, 10)).to(device)
        self.optimiser = torch.optim.SGD(self.network.parameters(), lr=0.1)
        self.x, self.labels = tensors("train", device)

    def steps(self) -> Iterator[int]:
        for step in range(1, STEPS + 1):
            if step > 0.75 * STEPS:
                self.optimiser.param_groups[0]["lr"] = 0.01
            rows = torch.randint(len(self.x), (BATCH,), device=self.x.device)
            loss = nn.functional.cross_entropy(self.network(self.x[rows]), self.labels[rows])
            self.optimiser.zero_grad()
            loss.backward()
            self.optimiser.step()
            yield step

    @torch.no_grad()
    def accuracy(self, x: torch.Tensor, labels: torch.Tensor) -> float:
        answers = self.network.eval()(x).argmax(dim=1)
        self.network.train()
        return (answers == labels).float().mean().item()
