"""A model for use elsewhere: its file, and the lines that run it without MLP Lab."""

import io
from typing import Literal, get_args

import torch

from mlp_core.errors import LabError
from mlp_core.models.architecture import Activation, Architecture
from mlp_core.models.batchnorm import EPSILON
from mlp_core.models.files import tensors_of, to_npz, to_safetensors
from mlp_core.models.model import Model
from mlp_core.models.torch_mlp import ACTIVATIONS

Format = Literal["safetensors", "npz", "pth"]
FORMATS: tuple[Format, ...] = get_args(Format)

_NUMPY_ACTIVATIONS: dict[Activation, str] = {
    "tanh": "np.tanh(x)",
    "relu": "np.maximum(x, 0)",
    "elu": "np.where(x > 0, x, np.expm1(np.minimum(x, 0)))",
    "sigmoid": "1 / (1 + np.exp(-x))",
    "none": "x",
}


def format_of(file_name: str) -> Format:
    for name in FORMATS:
        if file_name.lower().endswith(f".{name}"):
            return name
    raise LabError("The file name must end in .safetensors, .npz or .pth.")


def export_model(model: Model, kind: Format) -> bytes:
    if kind != "pth":
        return to_npz(model) if kind == "npz" else to_safetensors(model)
    state = {
        name.replace(".gamma", ".weight").replace(".beta", ".bias"): torch.tensor(value)
        for name, value in tensors_of(model).items()
    }
    content = io.BytesIO()
    torch.save(state, content)
    return content.getvalue()


def loading_code(architecture: Architecture, file_name: str) -> str:
    """Python that defines `logits(images)` from an exported file."""
    write = _torch_code if format_of(file_name) == "pth" else _numpy_code
    return "\n".join(write(architecture, file_name)) + "\n"


def _numpy_code(architecture: Architecture, file_name: str) -> list[str]:
    if format_of(file_name) == "npz":
        lines = ["import numpy as np", "", f"w = np.load({file_name!r})"]
    else:
        lines = ["import numpy as np", "from safetensors.numpy import load_file", ""]
        lines += [f"w = load_file({file_name!r})"]
    lines += [
        "",
        "def logits(images):  # a NumPy array of 0-255 pixels",
        '    x = (images.reshape(len(images), -1) / 255 - w["input.mean"]) / w["input.std"]',
        f"    for i in range(1, {architecture.active_layers.stop}):",
        '        x = x @ w[f"linear{i}.weight"].T + w[f"linear{i}.bias"]',
    ]
    if architecture.batchnorm:
        lines += [
            f'        deviation = np.sqrt(w[f"norm{{i}}.running_var"] + {EPSILON})',
            '        x = (x - w[f"norm{i}.running_mean"]) / deviation',
            '        x = w[f"norm{i}.gamma"] * x + w[f"norm{i}.beta"]',
        ]
    last = f"linear{architecture.depth + 1}"
    output = f'x @ w["{last}.weight"].T + w["{last}.bias"]' if architecture.depth else "x"
    activation = _NUMPY_ACTIVATIONS[architecture.activation]
    return [*lines, f"        x = {activation}", f"    return {output}"]


def _torch_code(architecture: Architecture, file_name: str) -> list[str]:
    lines = ["import torch", "from torch import nn", "", "net = nn.Sequential()"]
    sizes = architecture.sizes
    for i in range(1, len(sizes)):
        layers = {"linear": f"Linear({sizes[i - 1]}, {sizes[i]})"}
        if i in architecture.norm_layers:
            layers["norm"] = f"BatchNorm1d({sizes[i]})"
        if i in architecture.active_layers:
            layers["act"] = f"{ACTIVATIONS[architecture.activation].__name__}()"
        lines += [f'net.add_module("{name}{i}", nn.{layer})' for name, layer in layers.items()]
    dtype = "torch.float64" if architecture.uses_numpy else "torch.float32"
    return [
        *lines,
        "",
        f"state = torch.load({file_name!r}, weights_only=True)",
        'mean, std = state.pop("input.mean"), state.pop("input.std")',
        f"net.to({dtype}).eval().load_state_dict(state)",
        "",
        "def logits(images):  # a NumPy array of 0-255 pixels",
        f"    x = torch.tensor(images, dtype={dtype}).flatten(1)",
        "    return net((x / 255 - mean) / std).detach().numpy()",
    ]
