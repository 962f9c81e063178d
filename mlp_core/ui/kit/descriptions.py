"""A network in plain words."""

import numpy as np

from mlp_core.models.activations import ACTIVATIONS
from mlp_core.models.architecture import Architecture
from mlp_core.models.tasks import softmax
from mlp_core.numbers import counted, percent

FAR_OUT = 100.0  # a sum at which an activation has reached its limit, if it has one


def describe(net: Architecture) -> str:
    """A network in one line."""
    activation, layers = ACTIVATIONS[net.activation].title, "No hidden layer."
    if net.depth:
        units = net.width if len(set(net.hidden)) == 1 else ", ".join(map(str, net.hidden))
        noun = "units" if net.width > 1 else "unit"
        layers = f"{counted(net.depth, 'hidden layer')} of {units} {activation} {noun}."
    highest = ceiling(net)
    traits = {
        f"{activation} limits its scores, so no probability can pass {percent(highest)}.": (
            highest < 1
        ),
        "Outlying inputs are clipped.": net.soft_clip,
        "BatchNorm keeps each unit's input at a steady size.": net.batchnorm,
        "LayerNorm keeps each example's sums at a steady size.": net.layernorm,
        "Residual: a layer adds its output to that of the one before.": net.residual,
        f"The outputs of {net.members} such networks are averaged.": net.members > 1
        and not net.gate,
        f"A gate shares each input out among {net.members} such experts.": net.has_gate,
        "Convex: no negative weight after the first layer.": net.is_convex and net.depth,
        "Each expert is convex, but the whole is not.": net.convex and net.has_gate,
        "Plain NumPy, with backpropagation by hand.": net.uses_numpy,
    }
    return " ".join([layers, *filter(traits.get, traits)])


def ceiling(net: Architecture) -> float:
    """The highest probability it can give: with one score at its highest, the rest at their lowest.

    Only without a hidden layer does the activation act on the scores.
    """
    if net.depth:
        return 1.0
    sums = np.array([FAR_OUT] + [-FAR_OUT] * (net.out_size - 1))
    return float(softmax(ACTIVATIONS[net.activation].function(sums))[0])
