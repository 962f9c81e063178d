"""What a network that fits a curve computes along x, and what each unit adds to its answer."""

import msgspec
import numpy as np

from mlp_core.analysis.plane import SHOWN_UNITS, shown_weights
from mlp_core.data.description import REACH
from mlp_core.models.layers.layer import Pass
from mlp_core.models.layers.linear import Linear
from mlp_core.models.layers.rescale import Rescale
from mlp_core.models.model import Model

ALONG = np.linspace(-REACH, REACH, 121)


class Fit(msgspec.Struct, frozen=True):
    """Each line is a float32 for every place of ALONG."""

    units: bytes  # a line for the input, each shown unit, and the answer in y's own unit
    parts: bytes  # a line for each shown unit of the last hidden layer: what it adds to the answer
    weights: list[list[list[float]]]  # as in a plane's Picture


@np.errstate(all="ignore")  # a network that is about to diverge overflows
def fit(model: Model) -> Fit:
    inputs = model.standardise(ALONG[:, None])
    answer = model.network(p := Pass(model.weights), inputs)
    hidden = [p.outputs[block.name][:, :SHOWN_UNITS] for block in model.blocks[:-1]]
    weight, _ = model.network.all(Linear)[-1].own(model.weights)
    _, deviation = Rescale().own(model.weights)
    parts = [values * weight[0, :SHOWN_UNITS] * deviation for values in hidden[-1:]]
    return Fit(_lines([inputs, *hidden, answer]), _lines(parts), shown_weights(model))


def _lines(columns: list[np.ndarray]) -> bytes:
    return b"".join(np.nan_to_num(each.T.astype("<f4")).tobytes() for each in columns)
