"""The same layers in PyTorch, which trains single-layer, bn-5 and ioc-nn by autograd."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mlp_core.models.architecture import Architecture
from mlp_core.models.batchnorm import BatchNorm
from mlp_core.models.layers import Activate, Linear, Norm, Weights


class TorchMLP(nn.Sequential):
    """Layers named linear1, norm1, act1, linear2, ..., with a copy of the given weights."""

    def __init__(self, architecture: Architecture, weights: Weights) -> None:
        super().__init__()
        for layer in architecture.layers:
            match layer:
                case Linear():
                    module: nn.Module = nn.Linear(layer.in_size, layer.out_size)
                case Norm():
                    module = BatchNorm(layer.size, architecture.batchnorm_momentum)
                case Activate():
                    module = getattr(nn, layer.activation.torch_module)()
            self.add_module(layer.name, module)
        self.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
        self.eval()

    def forward(self, input: Tensor, masks: Sequence[Tensor] = ()) -> Tensor:
        """(batch, in_size) to (batch, out_size). Dropout gives a mask for each hidden layer."""
        x, dropped = input, {f"act{block}": mask for block, mask in enumerate(masks, start=1)}
        for name, layer in self.named_children():
            x = layer(x) * dropped[name] if name in dropped else layer(x)
        return x
