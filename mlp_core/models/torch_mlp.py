"""single-layer, bn-5 and ioc-nn: one stack of PyTorch layers, in three sizes."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from mlp_core.models.architecture import Activation, Architecture, Weights
from mlp_core.models.batchnorm import BatchNorm

ACTIVATIONS: dict[Activation, type[nn.Module]] = {
    "tanh": nn.Tanh,
    "relu": nn.ReLU,
    "elu": nn.ELU,
    "sigmoid": nn.Sigmoid,
    "none": nn.Identity,
}


class TorchMLP(nn.Module):
    """Layers named linear1, norm1, act1, linear2, ..., with a copy of the given weights."""

    def __init__(self, architecture: Architecture, weights: Weights) -> None:
        super().__init__()
        for i, (fan_in, units) in enumerate(pairwise(architecture.sizes), start=1):
            self.add_module(f"linear{i}", nn.Linear(fan_in, units))
            if i in architecture.norm_layers:
                self.add_module(f"norm{i}", BatchNorm(units, architecture.batchnorm_momentum))
            if i in architecture.active_layers:
                self.add_module(f"act{i}", ACTIVATIONS[architecture.activation]())
        self.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
        self.layers = tuple(self.children())
        self.eval()

    def forward(self, x: Tensor) -> Tensor:  # (batch, inputs) -> (batch, 10)
        for layer in self.layers:
            x = layer(x)
        return x

    @torch.no_grad()
    def logits(self, x: np.ndarray) -> np.ndarray:
        torch.get_num_threads()  # in a new thread, set_num_threads holds only after this call
        return self.forward(torch.as_tensor(x, dtype=torch.float32)).numpy()
