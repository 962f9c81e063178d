"""The lines that run an exported model, written from its list of layers."""

from mlp_core.data.description import Dataset
from mlp_core.data.kinds import kind_of
from mlp_core.models.model import Model


def numpy_code(model: Model, file_name: str) -> list[str]:
    if file_name.lower().endswith(".npz"):
        lines = ["import numpy as np", "", f"w = np.load({file_name!r})"]
    else:
        lines = ["import numpy as np", "from safetensors.numpy import load_file", ""]
        lines += [f"w = load_file({file_name!r})"]
    rows = f"inputs.reshape(len(inputs), -1){_scaling(model.dataset)}"
    return [
        *lines,
        *_head(model.dataset),
        f'    x = ({rows} - w["input.mean"]) / w["input.std"]',
        *(f"    {line}" for layer in model.architecture.layers for line in layer.numpy_code()),
        "    return x",
    ]


def torch_code(model: Model, file_name: str) -> list[str]:
    dtype = "torch.float64" if model.architecture.uses_numpy else "torch.float32"
    return [
        "import torch",
        "from torch import nn",
        "",
        "net = nn.Sequential()",
        *(f'net.add_module("{x.name}", {x.torch_code()})' for x in model.architecture.layers),
        "",
        f"state = torch.load({file_name!r}, weights_only=True)",
        'mean, std = state.pop("input.mean"), state.pop("input.std")',
        f"net.to({dtype}).eval().load_state_dict(state)",
        *_head(model.dataset),
        f"    x = torch.tensor(inputs, dtype={dtype}).flatten(1)",
        f"    return net((x{_scaling(model.dataset)} - mean) / std).detach().numpy()",
    ]


def _head(dataset: Dataset) -> list[str]:
    shape = ", ".join(map(str, dataset.shape))
    return [
        f"classes = {list(dataset.classes)!r}",
        "",
        *(f"# {line}" for line in kind_of(dataset).expects(dataset)),
        f"def logits(inputs):  # a NumPy array shaped (N, {shape})",
    ]


def _scaling(dataset: Dataset) -> str:
    return f" / {dataset.scale}" * (dataset.scale != 1)
