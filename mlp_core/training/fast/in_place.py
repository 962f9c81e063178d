"""Adam and Muon in fewer passes over memory and fewer products. Tests hold them to the plain ones.

The plain ones use only what NumPy has too, so each line makes a new array as large as the network.
"""

import torch
from torch import Tensor

from mlp_core.training.optimisers import (
    ADAM_STEP_SIZE,
    BETA_1,
    BETA_2,
    EPSILON,
    MUON_MOMENTUM,
    NEWTON_SCHULZ_STEPS,
    SGD,
    A,
    Adam,
    B,
    C,
    Muon,
    views,
)
from mlp_core.training.recipe import OptimiserName

OBLONG = 2  # columns to rows, from which it is quicker to work on G alone


class InPlaceAdam(Adam):
    def direction(self, gradient: Tensor, step: int) -> Tensor:
        return _adam(self.state["mean"], self.state["square"], gradient, step)


class InPlaceMuon(Muon):
    def direction(self, gradient: Tensor, step: int) -> Tensor:
        mean, square, end = self.state["mean"], self.state["square"], self.hidden_size
        velocity, hidden = mean[:end], gradient[:end]
        torch.add(hidden, velocity, alpha=MUON_MOMENTUM, out=velocity)
        hidden.add_(velocity, alpha=MUON_MOMENTUM)
        for matrix in views(gradient, self.stacks).values():
            stack = matrix.view(-1, *matrix.shape[-2:])
            scale = ADAM_STEP_SIZE * max(matrix.shape[-2:]) ** 0.5
            stack = stack.mT if stack.shape[1] > stack.shape[2] else stack
            torch.mul(orthogonalise_stack(stack), scale, out=stack)
        _adam(mean[end:], square[end:], gradient[end:], step)
        return gradient


def orthogonalise_stack(stack: Tensor) -> Tensor:
    """For (matrices, rows, columns), with no more rows than columns."""
    x = stack / torch.linalg.matrix_norm(stack, keepdim=True).add_(EPSILON)
    if torch.is_autocast_enabled("cpu"):
        x = x.bfloat16()
    elif x.shape[2] >= OBLONG * x.shape[1]:  # in bfloat16, G's rounding would grow with each step
        return _product_of_factors(_gram(x)) @ x
    for _ in range(NEWTON_SCHULZ_STEPS):
        x = torch.bmm(_factor(_gram(x)), x)
    return x


def _gram(x: Tensor) -> Tensor:
    """G = X Xᵀ. The product of stacks would first copy a lone matrix to transpose it."""
    return torch.bmm(x, x.mT) if len(x) > 1 else torch.mm(x[0], x[0].T)[None]


def _product_of_factors(gram: Tensor) -> Tensor:
    """X ← F X turns G into F G F, so the steps need never touch the long side of X."""
    product = factor = _factor(gram)
    for _ in range(NEWTON_SCHULZ_STEPS - 1):
        gram = factor @ gram @ factor
        factor = _factor(gram)
        product = factor @ product
    return product


def _factor(gram: Tensor) -> Tensor:
    """F = a + bG + cG²"""
    factor = torch.baddbmm(gram, gram, gram, beta=B, alpha=C)
    factor.diagonal(dim1=1, dim2=2).add_(A)
    return factor


def _adam(mean: Tensor, square: Tensor, gradient: Tensor, step: int) -> Tensor:
    """The direction takes the gradient's place."""
    mean.lerp_(gradient, 1 - BETA_1)
    square.mul_(BETA_2).addcmul_(gradient, gradient, value=1 - BETA_2)
    root, first = torch.sqrt(square, out=gradient), 1 - BETA_1**step
    root.mul_(first / (1 - BETA_2**step) ** 0.5).add_(first * EPSILON)
    return torch.div(mean, root, out=gradient)


IN_PLACE: dict[OptimiserName, type[SGD]] = {"adamw": InPlaceAdam, "muon": InPlaceMuon}
