"""The shape of a network, and the four that MLP Lab is about."""

from functools import partial
from itertools import pairwise
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from mlp_core.errors import LabError
from mlp_core.models.activations import ACTIVATIONS, ActivationName
from mlp_core.models.convex import Constraint
from mlp_core.setting import EXPERT, NETWORK, setting

ModelName = Literal["single-layer", "bn-5", "ioc-nn", "numpy-mlp"]

MAX_DEPTH, MAX_WIDTH, MAX_MEMBERS = 10, 2048, 32
MAX_PARAMETERS = 12_000_000  # in float32. They take 48 MB, so the file can be uploaded again

_setting = partial(setting, NETWORK)
_of_hidden_layers = partial(_setting, applies=lambda net: net.depth)


class Architecture(
    msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, cache_hash=True
):
    """`depth` × [Linear(width), a normalisation?, activation], then Linear(out_size).

    With no hidden layer, the activation acts on the classes' scores. `network.py` builds it.
    """

    model: ModelName  # which of the four this one is, or started from
    in_size: int
    out_size: int
    depth: Annotated[
        int, _setting("Hidden layers", "The layers between input and output.", (0, MAX_DEPTH, 1))
    ]
    width: Annotated[
        int,
        _of_hidden_layers("Units a layer", "Each sums up the layer before it.", (1, MAX_WIDTH, 8)),
    ]
    widths: Annotated[
        str, _setting("Layer by layer", "Their units, such as 8-4-2, in place of the two above.")
    ] = ""
    activation: Annotated[
        ActivationName,
        _setting(
            "Activation",
            "The bend after each sum. Without one, any depth is one layer.",
            applies=lambda net: net.active_layers,
        ),
    ]
    batchnorm: Annotated[
        bool,
        _of_hidden_layers("BatchNorm", "Brings each sum to mean 0 and variance 1 over the batch."),
    ] = False
    batchnorm_momentum: Annotated[
        float,
        setting(
            EXPERT,
            "BatchNorm momentum",
            "How far the running statistics move towards each batch's own.",
            (0.001, 1.0, 0.05),
            applies=lambda net: net.batchnorm,
        ),
    ] = 0.1
    layernorm: Annotated[
        bool,
        _setting(
            "LayerNorm",
            "Like BatchNorm, but over the units of each example alone.",
            applies=lambda net: net.depth and not net.convex,
        ),
    ] = False
    residual: Annotated[
        bool,
        _setting(
            "Residual",
            "A layer as wide as the one before adds its output to that one's.",
            applies=lambda net: net.depth > 1,
        ),
    ] = False
    convex: Annotated[
        bool,
        _of_hidden_layers(
            "Convex", "No negative weight after the first layer: every logit is convex."
        ),
    ] = False
    constraint: Annotated[
        Constraint,
        setting(
            NETWORK,
            "Constraint",
            "What a convex network's negative weight w becomes: exp(w − 5), 0, or |w|.",
            applies=lambda net: net.convex,
        ),
    ] = "exp"
    members: Annotated[
        int,
        _setting(
            "Members",
            "So many networks learn side by side, and their outputs are averaged.",
            (1, MAX_MEMBERS, 1),
        ),
    ] = 1
    gate: Annotated[
        bool,
        _setting(
            "Gate",
            "Makes the members experts: a gate learns whose answer counts for which input.",
            applies=lambda net: net.members > 1,
        ),
    ] = False
    soft_clip: Annotated[
        bool,
        setting(
            EXPERT,
            "Clip the inputs",
            "Bends each input to within 3 standard deviations, so that outliers do little harm.",
            applies=lambda net: not net.convex,
        ),
    ] = False

    def __post_init__(self) -> None:
        if self.widths and (self.depth, self.width) != (len(self.hidden), max(self.hidden)):
            raise ValueError("`depth` and `width` do not agree with `widths`")

    @property
    def name(self) -> str:
        """`bn-5` and the others for their own layers alone. Any other is as "MLP 3×40 convex"."""
        usual = Architecture(model=self.model, in_size=0, out_size=0, **NETWORKS[self.model])
        name = self.model if self._layers == usual._layers else self._layers
        parts = "experts" if self.gate else "members"
        return name + f" of {self.members} {parts}" * (self.members > 1)

    @property
    def _layers(self) -> str:
        units = "-".join(map(str, self.hidden)) or "with no hidden layer"
        if self.depth > 1 and len(set(self.hidden)) == 1:
            units = f"{self.depth}×{self.width}"
        traits = {"BatchNorm": self.batchnorm, "LayerNorm": self.layernorm}
        traits |= {"residual": self.residual, "convex": self.convex, "NumPy": self.uses_numpy}
        return " ".join(["MLP", units, *filter(traits.get, traits)])

    @property
    def hidden(self) -> list[int]:
        """The number of units in each hidden layer."""
        return parse_widths(self.widths) if self.widths else [self.width] * self.depth

    @property
    def has_gate(self) -> bool:
        return self.gate and self.members > 1

    @property
    def is_convex(self) -> bool:
        """As a whole. Under a gate, only each expert is."""
        return self.convex and not self.has_gate

    @property
    def uses_numpy(self) -> bool:
        return self.model == "numpy-mlp"

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(np.float64 if self.uses_numpy else np.float32)

    @property
    def is_regression(self) -> bool:
        """Classes take at least two outputs."""
        return self.out_size == 1

    @property
    def sizes(self) -> list[int]:
        """The number of values at the input, in each hidden layer and at the output."""
        return [self.in_size, *self.hidden, self.out_size]

    @property
    def active_layers(self) -> range:
        """The layers, counted from 1, that end in the activation function."""
        return range(1, max(self.depth, not self.is_regression) + 1)

    @property
    def residual_layers(self) -> list[int]:
        steps = enumerate(pairwise(self.hidden), start=2)
        return [i for i, (before, own) in steps if self.residual and before == own]

    @property
    def parameter_count(self) -> int:
        linear = sum((before + 1) * own for before, own in pairwise(self.sizes))
        norms = 2 * sum(self.hidden) * (self.batchnorm + self.layernorm)
        return self.members * (linear + norms + self.has_gate * (self.in_size + 1))

    @property
    def parameter_limit(self) -> int:
        return MAX_PARAMETERS * 4 // self.dtype.itemsize

    def problems(self) -> list[str]:
        """Why this network cannot be built; empty if it can."""
        rules = {
            f"A convex network needs a convex, non-decreasing activation, and {self.activation} "
            "is not convex. Choose relu or elu, or lift the constraint.": (
                self.convex and not ACTIVATIONS[self.activation].convex
            ),
            "BatchNorm sits in the hidden layers, and this network has none. Add one, or turn "
            "BatchNorm off.": self.batchnorm and self.depth == 0,
            "LayerNorm needs hidden layers of at least two units. Add some, or turn LayerNorm "
            "off.": self.layernorm and min(self.hidden, default=0) < 2,
            "BatchNorm and LayerNorm do the same job. Turn one of them off.": (
                self.batchnorm and self.layernorm
            ),
            "LayerNorm divides by a deviation that depends on the input, which is not convex. "
            "Turn it off, or lift the constraint.": self.layernorm and self.convex,
            "Clipping bends the inputs both ways, which is not convex. Turn it off, or lift the "
            "constraint.": self.soft_clip and self.convex,
            "A residual block needs two hidden layers of one width in a row. Add one, or turn "
            "Residual off.": self.residual and not self.residual_layers,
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


# The settings that a network's name tells.
IN_THE_NAME = (
    "depth",
    "width",
    "widths",
    "batchnorm",
    "layernorm",
    "residual",
    "convex",
    "members",
    "gate",
)
NETWORKS: dict[ModelName, dict[str, Any]] = {
    "single-layer": {"depth": 0, "width": 64, "activation": "tanh"},
    "bn-5": {"depth": 5, "width": 100, "activation": "tanh", "batchnorm": True},
    "ioc-nn": {"depth": 1, "width": 64, "activation": "elu", "convex": True},
    "numpy-mlp": {"depth": 1, "width": 64, "activation": "relu"},
}
