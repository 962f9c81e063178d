"""Batch normalisation (Ioffe and Szegedy, arXiv 1502.03167), as PyTorch trains it."""

import torch
from torch import Tensor, nn

from mlp_core.models.layers import EPSILON


class BatchNorm(nn.Module):
    """y = γ · x̂ + β, where x̂ = (x − mean) / √(variance + ε), for each unit on its own.

    Training takes the mean and the unbiased variance from the batch, and follows them with
    running = (1 − m) · running + m · batch. Evaluation uses the running values, so that an
    answer does not depend on the other images in the batch.
    """

    running_mean: Tensor
    running_var: Tensor

    def __init__(self, units: int, momentum: float = 0.1) -> None:
        super().__init__()
        self.momentum = momentum
        self.gamma = nn.Parameter(torch.ones(units))
        self.beta = nn.Parameter(torch.zeros(units))
        self.register_buffer("running_mean", torch.zeros(units))
        self.register_buffer("running_var", torch.ones(units))

    def forward(self, x: Tensor) -> Tensor:  # (batch, units) -> (batch, units)
        if self.training:
            if len(x) < 2:
                raise ValueError("BatchNorm cannot train on a batch of one: it has no variance.")
            mean, variance = x.mean(dim=0), x.var(dim=0)
            m = self.momentum
            with torch.no_grad():
                self.running_mean.copy_((1 - m) * self.running_mean + m * mean)
                self.running_var.copy_((1 - m) * self.running_var + m * variance)
        else:
            mean, variance = self.running_mean, self.running_var
        x_hat = (x - mean) / torch.sqrt(variance + EPSILON)
        return self.gamma * x_hat + self.beta
