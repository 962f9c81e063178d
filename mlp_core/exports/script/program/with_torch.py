"""The network and its step, in PyTorch."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from mlp_core.exports.script.program.muon import muon
from mlp_core.exports.script.program.settings import (
    CLASSES,
    CONSTRAINT,
    DROPOUT,
    GATE,
    L1,
    LOSS,
    MEMBERS,
    OPTIMISER,
    SEED,
    WEIGHT_DECAY,
)
from mlp_core.exports.script.program.weights import constrain, weights_of
from mlp_core.models.layers.soft_clip import LIMIT
from mlp_core.training.optimisers import BETA_1


def make_network() -> nn.Sequential:
    """To add a layer, copy a line. Each Linear takes as many inputs as the one before puts out."""
    return nn.Sequential(...)  # type: ignore[call-overload]


def make_gate(inputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, MEMBERS))


class SoftClip(nn.Module):
    """Bends each input to within LIMIT standard deviations, so that an outlier does little harm."""

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x / torch.sqrt(1 + (x / LIMIT) ** 2)


class Residual(nn.Sequential):
    """Its layers learn what to add to their input."""

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.add(x, super().forward(x))


class Model:
    """A network, and how it learns."""

    def __init__(self, net: nn.Sequential) -> None:
        if DROPOUT:
            torch.manual_seed(SEED)
        self.net, self.weights = net, weights_of(net)
        if L1 or WEIGHT_DECAY or OPTIMISER == "muon":
            self.matrices = [m.weight for m in self.net.modules() if isinstance(m, nn.Linear)]
        if OPTIMISER == "sgd":
            self.optimiser = torch.optim.SGD(self.net.parameters())
        elif OPTIMISER == "momentum":
            self.optimiser = torch.optim.SGD(self.net.parameters(), momentum=BETA_1)
        elif OPTIMISER == "adamw":
            self.optimiser = torch.optim.Adam(self.net.parameters())  # type: ignore[assignment]
        else:
            # Muon moves the hidden layers' weights, and Adam the rest.
            self.velocities = {w: torch.zeros_like(w) for w in self.matrices[:-1]}
            rest = [p for p in self.net.parameters() if p not in self.velocities]
            self.optimiser = torch.optim.Adam(rest)  # type: ignore[assignment]

    if GATE:

        def forward(self, x: np.ndarray) -> np.ndarray:
            self.last = self.net.train()(torch.tensor(x))
            return np.asarray(self.last.detach().numpy())

        def backward(self, delta: np.ndarray) -> None:
            self.last.backward(torch.tensor(delta).float())

    else:

        def learn(self, x: np.ndarray, targets: np.ndarray, rate: float) -> None:
            """One step of gradient descent."""
            outputs, wanted = self.net.train()(torch.tensor(x)), torch.tensor(targets).float()
            if not CLASSES:
                loss = F.mse_loss(outputs, wanted)
            elif LOSS == "squared":
                loss = ((outputs.softmax(dim=1) - wanted) ** 2).sum(dim=1).mean()
            else:
                loss = F.cross_entropy(outputs, wanted)
            loss.backward()
            self.update(rate)

    def update(self, rate: float) -> None:
        if L1:
            for w in self.matrices:  # the slope of L1 * sum(|w|)
                w.grad += L1 * w.data.sign()  # type: ignore[operator]
        if WEIGHT_DECAY:
            for w in self.matrices:  # they decay apart from the gradient, as in AdamW
                w.data *= 1 - rate * WEIGHT_DECAY
        if OPTIMISER == "muon":
            for w, velocity in self.velocities.items():
                w.data -= rate * muon(w.grad, velocity)
        self.optimiser.param_groups[0]["lr"] = rate
        self.optimiser.step()
        self.net.zero_grad()
        if CONSTRAINT:
            constrain(self.weights)

    @torch.no_grad()
    def outputs(self, x: np.ndarray) -> np.ndarray:
        return np.asarray(self.net.eval()(torch.tensor(x)).numpy())
