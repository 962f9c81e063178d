"""The lines that run an exported model, written from its list of layers."""

import re
import sys

from mlp_core.data.description import Dataset
from mlp_core.data.kinds import kind_of
from mlp_core.exports.preparing import preparing_code
from mlp_core.models.layers.members import Members
from mlp_core.models.model import Model

EXAMPLES = {
    "ink": 'prepare("picture.jpg")',
    "photo": 'prepare("photo.jpg")',
    "features": 'prepare("photo.jpg")',
    "table": "prepare(row)",
    "points": "prepare(1.5, -2)",
}
PACKAGES = {"PIL": "pillow"}  # where a module has another name


def program(dataset: Dataset, loading: list[str]) -> str:
    """The lines that load a model, then those that prepare its input, under one list of imports."""
    is_curve = dataset.cloud and dataset.cloud.is_curve
    outputs = f"logits({'prepare(1.5)' if is_curve else EXAMPLES[dataset.kind]}[None])"
    answer = f"classes[{outputs}.argmax()]" if dataset.classes else f"{outputs}.item()"
    example = f"# {answer} is the answer."
    lines = [*loading, "", *preparing_code(dataset).split("\n"), "", example, ""]
    imports = {line for line in lines if line.startswith(("import ", "from "))}
    ordered = sorted(imports, key=lambda line: (line.startswith("from"), line.lower()))
    rest = "\n".join(line for line in lines if line not in imports)
    modules = {line.split()[1].partition(".")[0] for line in imports} - sys.stdlib_module_names
    install = f"# pip install {' '.join(sorted(PACKAGES.get(name, name) for name in modules))}"
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join([install, *ordered, rest]))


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
        *_indented(model.network.numpy_code()),
        "    return x",
    ]


def torch_code(model: Model, file_name: str) -> list[str]:
    net, (body, *after) = model.architecture, model.network.layers
    dtype = f"torch.{net.dtype}"
    modules = [layer for layer in body.leaves() if layer.torch_module()]
    in_modules = {name for layer in modules for name in layer.names}
    plain = ["input.mean", "input.std", *(n for n in model.network.names if n not in in_modules)]
    made, call = "Net()", ["x = net(x).detach().numpy()"]
    if isinstance(body, Members):
        made = f"nn.ModuleList(Net() for _ in range({net.members}))"
        answers = "torch.stack([member(x) for member in net]).detach().numpy()"
        call = [f"x, answers = x.numpy(), {answers}", *body.joining_code()]
    rows = f"inputs.reshape(len(inputs), -1){_scaling(model.dataset)}"
    return [
        *["import numpy as np"] * net.has_gate,
        "import torch",
        "from torch import nn",
        "",
        "",
        "class Net(nn.Module):",
        "    def __init__(self):",
        "        super().__init__()",
        *_indented([f"self.{layer.name} = {layer.torch_module()}" for layer in modules], 2),
        "",
        "    def forward(self, x):",
        *_indented([*body.torch_code(), "return x"], 2),
        "",
        "",
        f"net, state = {made}, torch.load({file_name!r}, weights_only=True)",
        f"w = {{name: state.pop(name).numpy() for name in {plain}}}",
        f"net.to({dtype}).eval().load_state_dict(state)",
        *_head(model.dataset),
        f'    x = torch.tensor(({rows} - w["input.mean"]) / w["input.std"], dtype={dtype})',
        *_indented([*call, *(line for layer in after for line in layer.numpy_code()), "return x"]),
    ]


def onnx_code(model: Model, file_name: str) -> list[str]:
    return [
        "import numpy as np",
        "import onnxruntime",
        "",
        f"session = onnxruntime.InferenceSession({file_name!r})",
        *_head(model.dataset),
        '    return session.run(["logits"], {"input": np.asarray(inputs, np.float32)})[0]',
    ]


def _head(dataset: Dataset) -> list[str]:
    shape = ", ".join(map(str, dataset.shape))
    expects = kind_of(dataset).expects(dataset)
    if dataset.kind == "table":  # the code below lists them once
        expects = [
            "A row is what prepare gives: the COLUMNS below in turn, with categories one-hot."
        ]
    amounts = f"unit = {dataset.label_unit!r}  # the one output is an amount, as in the labels"
    return [
        f"classes = {list(dataset.classes)!r}" if dataset.classes else amounts,
        "",
        "",
        *(f"# {line}" for line in expects),
        f"def logits(inputs):  # a NumPy array shaped (N, {shape})",
    ]


def _indented(lines: list[str], depth: int = 1) -> list[str]:
    return [line and "    " * depth + line for line in lines]


def _scaling(dataset: Dataset) -> str:
    return f" / {dataset.scale}" * (dataset.scale != 1)
