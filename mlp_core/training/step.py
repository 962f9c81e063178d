"""One step of gradient descent. Every network trains by it, alone or side by side with others."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch

from mlp_core.models.arrays import Array, Weights, library
from mlp_core.models.convex import make_non_negative
from mlp_core.models.layers.layer import Pass
from mlp_core.models.network import body_of, parameters_of
from mlp_core.training.devices import has_fast_bfloat16, send
from mlp_core.training.kernels import quick_layer, quick_optimiser
from mlp_core.training.optimisers import OPTIMISERS, views
from mlp_core.training.recipe import Recipe


class Step:
    """Holds the weights of one run or, along a first axis, of several that have one shape."""

    def __call__(
        self, x: Array, targets: Array, masks: Sequence[Array], rate: Array, count: Array
    ) -> Array:
        """Learn from one batch, and return what the network answered. It never waits for a GPU."""
        xp = library(x)
        # 1. Forward and back: the slope of the loss along every parameter.
        p = Pass(self.weights, True, dict(enumerate(masks, start=1)), self.gradients)
        exact = partial(xp.asarray, dtype=x.dtype)  # products may have been in 16 bits
        outputs = self.network.learn(p, x, lambda y: self.task.gradient(exact(y), targets))
        # 2. What keeps the weights small: the slope of l1 · |w|, and decay.
        if self.l1 is not None:
            self.gradient[..., : self.matrices.shape[-1]] += self.l1 * library(x).sign(
                self.matrices
            )
        if self.decay is not None:
            self.matrices *= 1 - rate * self.decay
        # 3. The step downhill.
        self.optimiser.update(self.flat, self.gradient, rate, count)
        # 4. A convex network's constraint.
        for weights in self.constrained:
            make_non_negative(weights, self.architecture.constraint)
        return exact(outputs)

    def evaluate(self, x: Array) -> Array:
        """The outputs as a finished network gives them: no dropout, and running statistics."""
        return self.network(Pass(self.weights, keeps=False), x)

    def __init__(self, recipes: Sequence[Recipe], device: str) -> None:
        recipe = recipes[0]
        net = self.architecture = recipe.trained_architecture
        self.task, self.device, self.network = recipe.task, device, body_of(net)
        self.runs = (len(recipes),) if len(recipes) > 1 else ()  # the axis that several share

        parameters = parameters_of(net)
        shapes = {name: weight.shape for name, weight in parameters.items()}
        matrices = [weight.shape for weight in parameters.values() if weight.decays]
        self.flat, self.gradient = (self._zeros(net.parameter_count) for _ in range(2))
        self.weights: Weights = views(self.flat, shapes)
        for name, weight in self.network.arrays().items():
            if not weight.learned:
                self.weights[name] = self._zeros(*weight.shape)
        self.gradients = views(self.gradient, shapes)
        self.matrices = self.flat[..., : sum(map(math.prod, matrices))]
        self.constrained = [self.weights[n] for n, w in parameters.items() if w.non_negative]
        if device == "cpu":  # the same memory, in which NumPy finds the few negative ones sooner
            self.constrained = list(map(np.asarray, self.constrained))
        self.l1, self.decay = (
            self.column(values) if any(values) else None
            for values in ([r.l1 for r in recipes], [r.weight_decay for r in recipes])
        )

        optimiser, precision = OPTIMISERS[recipe.optimiser], None
        if recipe.fused_batchnorm and not net.uses_numpy:
            precision = torch.bfloat16 if recipe.bfloat16 and has_fast_bfloat16(device) else None
            self.network = self.network.map(partial(quick_layer, precision=precision))
            optimiser = quick_optimiser(optimiser, device)
        self.optimiser = optimiser(self.flat, matrices[: net.depth], precision)

    def column(self, values: Sequence[float]) -> Array:
        """A number for each run, shaped to scale that run's row of the flat vector."""
        return self.convert(np.array(values, self.architecture.dtype).reshape(*self.runs, 1))

    def convert(self, array: np.ndarray) -> Array:
        """A copy in the library that trains, and on its device."""
        if self.architecture.uses_numpy:
            return array.copy()
        return send(array.copy(), self.device)

    def _zeros(self, *shape: int) -> Array:
        if self.architecture.uses_numpy:
            return np.zeros((*self.runs, *shape))
        return torch.zeros(*self.runs, *shape, device=self.device)
