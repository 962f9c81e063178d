"""The shape of a network, and the four that MLP Lab is about."""

import math
from functools import partial
from itertools import pairwise
from typing import Annotated, Literal

import msgspec

from mlp_core.errors import LabError
from mlp_core.models.activations import ACTIVATIONS, ActivationName
from mlp_core.models.layers import Activate, Layer, Linear, Norm, Shapes
from mlp_core.setting import EXPERT, NETWORK, setting

ModelName = Literal["single-layer", "bn-5", "ioc-nn", "numpy-mlp"]

MAX_DEPTH, MAX_WIDTH = 10, 2048
MAX_PARAMETERS = 12_000_000  # in float32. They take 48 MB, so the file can be uploaded again

_setting = partial(setting, NETWORK)


class Architecture(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`depth` × [Linear(width), BatchNorm?, activation], then Linear(out_size).

    With no hidden layer, the activation acts on the outputs.
    """

    model: ModelName  # which of the four this one is, or started from
    in_size: int
    out_size: int
    depth: Annotated[
        int, _setting("Hidden layers", "The layers between input and output.", (0, MAX_DEPTH, 1))
    ]
    width: Annotated[
        int, _setting("Units a layer", "Each sums up the layer before it.", (1, MAX_WIDTH, 8))
    ]
    widths: Annotated[
        str, _setting("Units, layer by layer", "Such as 8-4-2, in place of the two above.")
    ] = ""
    activation: Annotated[
        ActivationName,
        _setting("Activation", "The bend after each sum. Without one, any depth is one layer."),
    ]
    batchnorm: Annotated[
        bool, _setting("BatchNorm", "Brings each sum to mean 0 and variance 1 over the batch.")
    ] = False
    batchnorm_momentum: Annotated[
        float,
        setting(
            EXPERT,
            "BatchNorm momentum",
            "How far the running statistics move towards each batch's own.",
            (0.001, 1.0, 0.05),
        ),
    ] = 0.1
    convex: Annotated[
        bool, _setting("Convex", "No negative weight after the first layer: every logit is convex.")
    ] = False

    def __post_init__(self) -> None:
        if self.widths and (self.depth, self.width) != (len(self.hidden), max(self.hidden)):
            raise ValueError("`depth` and `width` do not agree with `widths`")

    @property
    def hidden(self) -> list[int]:
        """The number of units in each hidden layer."""
        return parse_widths(self.widths) if self.widths else [self.width] * self.depth

    @property
    def uses_numpy(self) -> bool:
        return self.model == "numpy-mlp"

    @property
    def sizes(self) -> list[int]:
        """The number of values at the input, in each hidden layer and at the output."""
        return [self.in_size, *self.hidden, self.out_size]

    @property
    def active_layers(self) -> range:
        """The layers, counted from 1, that end in the activation function."""
        return range(1, max(self.depth, 1) + 1)

    @property
    def norm_layers(self) -> range:
        return range(1, self.depth + 1 if self.batchnorm else 1)

    @property
    def layers(self) -> list[Layer]:
        layers: list[Layer] = []
        for block, (in_size, out_size) in enumerate(pairwise(self.sizes), start=1):
            layers.append(Linear(block, in_size, out_size))
            if block in self.norm_layers:
                layers.append(Norm(block, out_size))
            if block in self.active_layers:
                layers.append(Activate(block, ACTIVATIONS[self.activation]))
        return layers

    def weight_shapes(self) -> Shapes:
        """The parameters and BatchNorm's running statistics: matrices, biases, then the rest."""
        shapes = [item for layer in self.layers for item in layer.shapes().items()]
        ranks = {"weight": 0, "bias": 1}
        return dict(sorted(shapes, key=lambda item: ranks.get(item[0].partition(".")[2], 2)))

    def parameter_shapes(self) -> Shapes:
        """Everything that gradient descent learns."""
        return {n: shape for n, shape in self.weight_shapes().items() if ".running_" not in n}

    @property
    def parameter_count(self) -> int:
        return sum(map(math.prod, self.parameter_shapes().values()))

    @property
    def bytes_a_number(self) -> int:
        return 8 if self.uses_numpy else 4

    @property
    def parameter_limit(self) -> int:
        return MAX_PARAMETERS * 4 // self.bytes_a_number

    def problems(self) -> list[str]:
        """Why this network cannot be built; empty if it can."""
        rules = {
            f"A convex network needs a convex, non-decreasing activation, and {self.activation} "
            "is not convex. Choose relu or elu, or lift the constraint.": (
                self.convex and not ACTIVATIONS[self.activation].convex
            ),
            "BatchNorm sits in the hidden layers, and this network has none. Add one, or turn "
            "BatchNorm off.": self.batchnorm and self.depth == 0,
            "The NumPy network has no hand-written BatchNorm. Turn it off, or start from "
            "bn-5.": self.batchnorm and self.uses_numpy,
            f"This network has {self.parameter_count:,} parameters, and the limit is "
            f"{self.parameter_limit:,}{' in NumPy' if self.uses_numpy else ''}. Choose fewer "
            "layers or fewer units.": self.parameter_count > self.parameter_limit,
        }
        return [message for message, broken in rules.items() if broken]


def parse_widths(text: str) -> list[int]:
    parts = text.split("-")
    if len(parts) > MAX_DEPTH or not all(
        p.isdecimal() and 0 < float(p) <= MAX_WIDTH for p in parts
    ):
        raise LabError(
            f"`widths` must be up to {MAX_DEPTH} numbers from 1 to {MAX_WIDTH}, joined as in 8-4-2."
        )
    return [int(part) for part in parts]


NETWORKS: dict[ModelName, dict[str, object]] = {
    "single-layer": {"depth": 0, "width": 64, "activation": "tanh"},
    "bn-5": {"depth": 5, "width": 100, "activation": "tanh", "batchnorm": True},
    "ioc-nn": {"depth": 1, "width": 64, "activation": "elu", "convex": True},
    "numpy-mlp": {"depth": 1, "width": 64, "activation": "relu"},
}
