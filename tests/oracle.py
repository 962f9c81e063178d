"""The networks once more in torch.nn, so that autograd can check the hand-written derivatives."""

import torch
from torch import nn

ACTIVATIONS = {
    "tanh": nn.Tanh,
    "relu": nn.ReLU,
    "elu": nn.ELU,
    "gelu": lambda: nn.GELU(approximate="tanh"),
    "sigmoid": nn.Sigmoid,
    "none": nn.Identity,
}


class BatchNorm(nn.Module):
    """As nn.BatchNorm1d, but it normalises with the unbiased variance."""

    def __init__(self, units, momentum):
        super().__init__()
        self.momentum = momentum
        self.gamma, self.beta = nn.Parameter(torch.ones(units)), nn.Parameter(torch.zeros(units))
        self.register_buffer("running_mean", torch.zeros(units))
        self.register_buffer("running_var", torch.ones(units))

    def forward(self, x):
        running = self.running_mean, self.running_var
        if not self.training:
            return nn.functional.batch_norm(x, *running, self.gamma, self.beta)
        nn.functional.batch_norm(x.detach(), *running, training=True, momentum=self.momentum)
        return self.gamma * (x - x.mean(0)) / (x.var(0) + 1e-5).sqrt() + self.beta


class LayerNorm(nn.Module):
    def __init__(self, units):
        super().__init__()
        self.gamma, self.beta = nn.Parameter(torch.ones(units)), nn.Parameter(torch.zeros(units))

    def forward(self, x):
        return nn.functional.layer_norm(x, x.shape[1:], self.gamma, self.beta)


class TorchMLP(nn.Module):
    """One member, up to its standardised outputs, with a copy of the given weights."""

    def __init__(self, architecture, weights, dtype=torch.float32):
        super().__init__()
        net = self.architecture = architecture
        for i in range(1, net.depth + 2):
            self.add_module(f"linear{i}", nn.Linear(net.sizes[i - 1], net.sizes[i]))
            if i <= net.depth and net.batchnorm:
                self.add_module(f"norm{i}", BatchNorm(net.sizes[i], net.batchnorm_momentum))
            if i <= net.depth and net.layernorm:
                self.add_module(f"norm{i}", LayerNorm(net.sizes[i]))
            if i <= net.depth or (i == 1 and net.out_size > 1):
                self.add_module(f"act{i}", ACTIVATIONS[net.activation]())
        own = {name: torch.tensor(w) for name, w in weights.items() if "output" not in name}
        self.to(dtype).eval().load_state_dict(own)

    def forward(self, x, masks=()):
        net = self.architecture
        x = 3 * torch.sin(torch.atan(x / 3)) if net.soft_clip else x
        for i in range(1, net.depth + 2):
            y = x
            for name in (f"linear{i}", f"norm{i}", f"act{i}"):
                y = getattr(self, name, lambda same: same)(y)
            y = y * masks[i - 1] if i <= len(masks) else y
            x = x + y if net.residual and 1 < i <= net.depth and x.shape == y.shape else y
        return x
