"""The activation functions. Everything that MLP Lab knows about one is in its entry here."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

ActivationName = Literal["tanh", "relu", "elu", "sigmoid", "none"]
Function = Callable[[np.ndarray], np.ndarray]

SATURATED = 0.97  # of the way to a flat end


class Activation(NamedTuple):
    title: str
    function: Function  # a = f(z)
    slope: Function  # f′(z), written in terms of a
    is_flat: Function  # whether a lies where next to no gradient passes
    convex: bool  # and non-decreasing
    numpy_code: str  # for exports, in terms of x
    numpy_slope: str  # in terms of a
    torch_module: str  # in torch.nn
    onnx_operator: str


ACTIVATIONS: dict[ActivationName, Activation] = {
    "tanh": Activation(
        "tanh",
        function=np.tanh,
        slope=lambda a: 1 - a**2,
        is_flat=lambda a: np.abs(a) > SATURATED,
        convex=False,
        numpy_code="np.tanh(x)",
        numpy_slope="1 - a**2",
        torch_module="Tanh",
        onnx_operator="Tanh",
    ),
    "relu": Activation(
        "ReLU",
        function=lambda z: np.maximum(z, 0),
        slope=lambda a: a > 0,
        is_flat=lambda a: a <= 0,
        convex=True,
        numpy_code="np.maximum(x, 0)",
        numpy_slope="a > 0",
        torch_module="ReLU",
        onnx_operator="Relu",
    ),
    "elu": Activation(
        "ELU",
        function=lambda z: np.maximum(z, np.expm1(np.minimum(z, 0))),
        slope=lambda a: np.minimum(a + 1, 1),
        is_flat=lambda a: a < -SATURATED,
        convex=True,
        numpy_code="np.where(x > 0, x, np.expm1(np.minimum(x, 0)))",
        numpy_slope="np.minimum(a + 1, 1)",
        torch_module="ELU",
        onnx_operator="Elu",
    ),
    "sigmoid": Activation(
        "sigmoid",
        function=lambda z: (1 + np.tanh(z / 2)) / 2,  # 1 / (1 + exp(−z)), which cannot overflow
        slope=lambda a: a * (1 - a),
        is_flat=lambda a: np.abs(2 * a - 1) > SATURATED,
        convex=False,
        numpy_code="1 / (1 + np.exp(-x))",
        numpy_slope="a * (1 - a)",
        torch_module="Sigmoid",
        onnx_operator="Sigmoid",
    ),
    "none": Activation(
        "linear",
        function=lambda z: z,
        slope=np.ones_like,
        is_flat=np.zeros_like,
        convex=True,
        numpy_code="x",
        numpy_slope="1",
        torch_module="Identity",
        onnx_operator="Identity",
    ),
}
