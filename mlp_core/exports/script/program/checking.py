"""What tells a student which part of the exercise is wrong."""

from collections.abc import Callable
from traceback import extract_tb
from typing import Any

import numpy as np

from mlp_core.exports.script.program.losses import loss, loss_slope
from mlp_core.exports.script.program.numpy_layers import Linear
from mlp_core.exports.script.program.settings import CLASSES
from mlp_core.exports.script.program.weights import layers_in
from mlp_core.exports.script.program.with_numpy import make_network

EXPECTED: dict[str, float] = {}  # sums of right outputs


def numbers(*shape: int) -> np.ndarray:
    """They look random, but are the same on every computer."""
    return np.sin(np.arange(1, np.prod(shape) + 1) ** 2 + len(shape)).reshape(shape)


def small_layers() -> dict[str, Any]:
    """One of each kind in the network, for four inputs. Those that hold others come last."""
    layers, net = {}, make_network()
    for kind in dict.fromkeys(map(type, [*layers_in(net), net, *net])):
        if kind.__name__ in ("Sequential", "Residual"):
            layers[kind.__name__] = kind(Linear(4, 3), Linear(3, 4))
        elif kind.__name__ != "Dropout":
            sizes = {"Linear": [4, 3], "BatchNorm1d": [4], "LayerNorm": [4]}
            layers[kind.__name__] = kind(*sizes.get(kind.__name__, []))
    for layer in layers_in(layers.values()):
        if hasattr(layer, "weight"):
            layer.weight, layer.bias = numbers(*layer.weight.shape), numbers(*layer.bias.shape)
    return layers


def small_targets() -> np.ndarray:
    if CLASSES:
        return np.eye(4)[[2, 0, 3, 1, 2]]
    else:
        return np.cos(numbers(5, 4))


def sum_of_outputs(layer: Any) -> float:
    """In training, and then outside it."""
    outputs = np.stack([layer.forward(numbers(5, 4), training) for training in (True, False)])
    return float((outputs * numbers(*outputs.shape)).sum())


def sums() -> dict[str, float]:
    found = {name: sum_of_outputs(layer) for name, layer in small_layers().items()}
    return found | {"loss": loss(numbers(5, 4), small_targets())}


def is_slope(claimed: np.ndarray, of: Callable[[], float], along: np.ndarray) -> bool:
    """The gradient check: nudge each value up and down, and see how far the function moves."""
    measured = np.zeros(along.shape)
    for i in np.ndindex(along.shape):
        along[i] += 1e-5
        above = of()
        along[i] -= 2e-5
        measured[i] = (above - of()) / 2e-5
        along[i] += 1e-5
    return np.shape(claimed) == along.shape and np.allclose(claimed, measured, atol=1e-6)


def fault_of_layer(name: str, layer: Any) -> str:
    if name in EXPECTED and not np.isclose(sum_of_outputs(layer), EXPECTED[name], 0, 1e-5):
        return "forward gives wrong outputs"
    x = numbers(5, 4)
    delta = np.cos(3 * numbers(*layer.forward(x, True).shape))
    slopes = [("the inputs", x, layer.backward(delta.copy()))]
    if hasattr(layer, "weight"):
        slopes += zip(("weight", "bias"), (layer.weight, layer.bias), layer.gradients, strict=True)
    for what, values, claimed in slopes:
        if not is_slope(claimed, lambda: (layer.forward(x, True) * delta).sum(), values):
            return f"backward gives a wrong gradient for {what}"
    return ""


def fault_of_loss() -> str:
    outputs, targets = numbers(5, 4), small_targets()
    if not np.isclose(loss(outputs, targets), EXPECTED["loss"], 0, 1e-5):
        return "it gives a wrong value"
    is_right = is_slope(loss_slope(outputs, targets), lambda: loss(outputs, targets), outputs)
    return "" if is_right else "loss_slope is not its gradient"


def check() -> None:
    """Each part by itself, so that one mistake is blamed on one part."""
    faults: dict[str, str] = {}
    for name, layer in [*small_layers().items(), ("loss", None)]:
        try:
            if isinstance(layer, list) and (faults["Linear"] or faults.get("Sequential")):
                faults[name] = "checked once the parts above are right"
            else:
                faults[name] = fault_of_loss() if layer is None else fault_of_layer(name, layer)
        except NotImplementedError as error:
            faults[name] = f"{error} is not written yet"
        except Exception as error:
            *_, last = (at for at in extract_tb(error.__traceback__) if at.filename == __file__)
            faults[name] = f"line {last.lineno} fails with {type(error).__name__}: {error}"
        print(f"{name:12} {faults[name] or 'right'}")
    if any(faults.values()):
        raise SystemExit("Training starts once every part is right.")
