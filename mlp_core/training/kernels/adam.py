"""Adam on a CPU in one pass over memory, where the readable one takes a dozen."""

from typing import Any

import torch
from torch import Tensor

from mlp_core.training.optimisers import BETA_1, BETA_2, EPSILON, Adam

FIXED: dict[str, Any] = {"beta1": BETA_1, "beta2": BETA_2, "eps": EPSILON, "weight_decay": 0.0}
FIXED |= {"amsgrad": False, "maximize": False}


class QuickAdam(Adam):
    def update(self, flat: Tensor, gradient: Tensor, rate: Tensor, count: float) -> None:
        """By the routine of torch.optim, which takes one rate at a time."""
        rates, steps = rate.flatten().tolist(), [torch.tensor(float(count))]
        vectors = (each.view(len(rates), -1) for each in (flat, gradient, *self.state.values()))
        for own_rate, w, g, mean, square in zip(rates, *vectors, strict=True):
            torch._fused_adamw_([w], [g], [mean], [square], [], steps, lr=own_rate, **FIXED)
