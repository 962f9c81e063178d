"""One step of gradient descent on one point, with every number on the way kept.

The sums are all done by the NumPy network. Layers count from 1, and layer 0 is the input.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from mlp_core.data.description import Cloud, Split
from mlp_core.data.sources.clouds import places
from mlp_core.models.activations import ACTIVATIONS, Activation, ActivationName
from mlp_core.models.architecture import Architecture
from mlp_core.models.arrays import Weights
from mlp_core.models.layers.chain import Chain
from mlp_core.models.layers.layer import Pass
from mlp_core.models.layers.linear import Linear
from mlp_core.models.network import blocks_of, body_of, initial_weights
from mlp_core.models.tasks import Classification, softmax

NUDGE = 0.001  # of the finite difference
POINTS = 24
SHRINK = 3  # brings the clouds' places to between −2 and 2, as standardising would
APART = 0.15  # so that each can be clicked
BIAS_SPREAD = 0.2
LARGEST = 100  # a weight or a sum beyond this has blown up
TASK = Classification(2)


class Parameter(NamedTuple):
    """The weight from unit `source` of the layer before to `unit`. Without a source, its bias."""

    layer: int
    unit: int
    source: int | None = None

    def array_in(self, architecture: Architecture) -> str:
        """The name of the array that holds it."""
        matrix, biases = body_of(architecture).all(Linear)[self.layer - 1].names
        return biases if self.source is None else matrix

    @property
    def place(self) -> tuple[int, ...]:
        return (self.unit,) if self.source is None else (self.unit, self.source)


@dataclass(frozen=True, eq=False)
class WorkedStep:
    architecture: Architecture  # hidden layers, without BatchNorm
    weights: Weights
    point: np.ndarray
    label: int
    rate: float

    @property
    def last(self) -> int:
        """The number of the output layer."""
        return self.architecture.depth + 1

    @property
    def activation(self) -> Activation:
        return ACTIVATIONS[self.architecture.activation]

    def parameters(self, layer: int, unit: int) -> list[Parameter]:
        """A unit's weights, and then its bias."""
        sources = [*range(self.architecture.sizes[layer - 1]), None]
        return [Parameter(layer, unit, source) for source in sources]

    def value(self, parameter: Parameter, arrays: Weights | None = None) -> float:
        """In this step's weights, or else in its `gradients` or `updated`."""
        name = parameter.array_in(self.architecture)
        return float((arrays or self.weights)[name][parameter.place])

    def sums(self, layer: int) -> np.ndarray:
        """z"""
        return self._pass.outputs[self._block(layer).layers[0].name][0]

    def outputs(self, layer: int) -> np.ndarray:
        """What a layer hands on: the point, the activations a, or the probabilities p."""
        if layer in (0, self.last):
            return softmax(self.sums(layer)) if layer else self.point
        return self._pass.outputs[self._block(layer).name][0]

    def deltas(self, layer: int) -> np.ndarray:
        """δ = ∂loss/∂z"""
        return self._pass.deltas[self._block(layer).layers[0].name][0]

    def returns(self, layer: int) -> np.ndarray:
        """∂loss/∂a: what comes back to a hidden layer from the next one."""
        return self._pass.deltas[self._block(layer).name][0]

    def slopes(self, layer: int) -> np.ndarray:
        """∂a/∂z"""
        return self.activation.slope(self.sums(layer), self.outputs(layer)).astype(float)

    @property
    def gradients(self) -> Weights:
        return self._pass.gradients or {}

    @cached_property
    def updated(self) -> Weights:
        return {name: w - self.rate * self.gradients[name] for name, w in self.weights.items()}

    def loss(self, weights: Weights | None = None, points: Split | None = None) -> float:
        """The mean cross-entropy. By default, that of this step's weights on its point."""
        inputs, labels = points or (self.point[None], np.array([self.label]))
        return float(TASK.losses(self.logits(inputs, weights), labels).mean())

    def logits(self, inputs: np.ndarray, weights: Weights | None = None) -> np.ndarray:
        return body_of(self.architecture)(Pass(weights or self.weights, keeps=False), inputs)

    def nudged(self, parameter: Parameter) -> tuple[float, float]:
        """The loss with this one weight raised by NUDGE, and with it lowered."""
        up, down = (self._moved(parameter, by) for by in (NUDGE, -NUDGE))
        return self.loss(up), self.loss(down)

    @property
    def has_blown_up(self) -> bool:
        arrays = [*self.weights.values(), *self._pass.outputs.values()]
        return not all(np.abs(a).max() < LARGEST for a in arrays)

    def _moved(self, parameter: Parameter, by: float) -> Weights:
        name = parameter.array_in(self.architecture)
        array = self.weights[name].copy()
        array[parameter.place] += by
        return self.weights | {name: array}

    def _block(self, layer: int) -> Chain:
        return blocks_of(self.architecture)[layer - 1]

    @cached_property
    def _pass(self) -> Pass:
        p = Pass(self.weights, gradients={n: np.zeros_like(w) for n, w in self.weights.items()})
        target = TASK.targets(np.array([self.label]))
        body_of(self.architecture).learn(p, self.point[None], lambda z: TASK.gradient(z, target))
        return p


def small_network(hidden: list[int], activation: ActivationName) -> Architecture:
    return Architecture(
        model="numpy-mlp",
        in_size=2,
        out_size=2,
        depth=len(hidden),
        width=max(hidden),
        widths="-".join(map(str, hidden)),
        activation=activation,
    )


def round_weights(architecture: Architecture, seed: int | None) -> Weights:
    """The usual start, to two decimals, with biases that show in a sum. Without a seed, zeros."""
    if seed is None:
        return initial_weights(architecture, 0, scale=0)
    rng = np.random.default_rng([seed, 1])
    return {
        name: (w if w.ndim == 2 else rng.normal(0, BIAS_SPREAD, w.shape)).round(2)
        for name, w in initial_weights(architecture, seed).items()
    }


@cache
def round_points(cloud: Cloud) -> Split:
    """A few points of a cloud, to one decimal, with the two classes in turn."""
    xy, labels = places(cloud)[0]
    xy = (xy.astype(float) / SHRINK).round(1)
    free = xy.all(axis=1)  # an input of 0 would give its weights no gradient to show
    rows = [int(np.argmax(np.abs(xy.prod(axis=1)) * (labels == 0)))]  # large enough to be bent
    while len(rows) < POINTS:
        free &= np.linalg.norm(xy - xy[rows[-1]], axis=1) > APART
        rows.append(int(np.flatnonzero(free & (labels == len(rows) % 2))[0]))
    return Split(xy, labels).take(np.array(rows))
