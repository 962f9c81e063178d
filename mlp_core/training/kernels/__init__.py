"""PyTorch's quick routines, each in the place of one readable layer or optimiser.

A kernel changes the speed and the rounding, and nothing else: tests hold each to what it replaces.
What has no kernel takes the readable path.
"""

import torch

from mlp_core.models.layers.activate import Activate
from mlp_core.models.layers.batchnorm import BatchNorm
from mlp_core.models.layers.layer import Layer
from mlp_core.models.layers.linear import Linear
from mlp_core.training.kernels.activate import SUPPORTED, QuickActivate
from mlp_core.training.kernels.adam import QuickAdam
from mlp_core.training.kernels.batchnorm import QuickBatchNorm
from mlp_core.training.kernels.linear import QuickLinear
from mlp_core.training.optimisers import SGD, Adam


def quick_layer(layer: Layer, precision: torch.dtype | None = None) -> Layer:
    """`precision` is that of the products in training."""
    fields = {name: value for name, value in vars(layer).items() if name != "names"}
    match layer:
        case Linear():
            return QuickLinear(**fields, precision=precision)
        case BatchNorm():
            return QuickBatchNorm(**fields)
        case Activate() if layer.activation in SUPPORTED:
            return QuickActivate(**fields)
    return layer


def quick_optimiser(optimiser: type[SGD], device: str) -> type[SGD]:
    return QuickAdam if optimiser is Adam and device == "cpu" else optimiser
