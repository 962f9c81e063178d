"""A model for use elsewhere: its file, and the lines that run it without MLP Lab."""

import io
import json
from typing import Literal, get_args

from mlp_core.data.description import Dataset
from mlp_core.data.kinds import kind_of
from mlp_core.errors import LabError
from mlp_core.exports.code import numpy_code, onnx_code, program, torch_code
from mlp_core.exports.preparing import preparing_code
from mlp_core.models.files import Metadata, tensors_of, to_npz, to_safetensors
from mlp_core.models.model import Model

Format = Literal["safetensors", "npz", "onnx", "pth"]
FORMATS: tuple[Format, ...] = get_args(Format)


def format_of(file_name: str) -> Format:
    for name in FORMATS:
        if file_name.lower().endswith(f".{name}"):
            return name
    raise LabError("The file name must end in .safetensors, .npz, .onnx or .pth.")


def export_model(model: Model, kind: Format) -> bytes:
    notes = input_notes(model.dataset)
    match kind:
        case "safetensors":
            return to_safetensors(model, None, **notes)
        case "npz":
            return to_npz(model, **notes)
        case "onnx":
            from mlp_core.exports.to_onnx import to_onnx  # only this format needs onnx

            return to_onnx(model, notes)
        case "pth":
            return _to_pth(model)


def input_notes(dataset: Dataset) -> Metadata:
    """What a file says about its input, in words and in code. Like all metadata, it is JSON."""
    shape = f"The input is shaped (N, {', '.join(map(str, dataset.shape))})."
    words = "\n".join([shape, *kind_of(dataset).expects(dataset)])
    notes = {"input": words, "prepare": preparing_code(dataset)}
    return {name: json.dumps(text, ensure_ascii=False) for name, text in notes.items()}


def loading_code(model: Model, file_name: str) -> str:
    """Python that defines `logits(inputs)` from an exported file, and `prepare` for one input."""
    write = {"pth": torch_code, "onnx": onnx_code}.get(format_of(file_name), numpy_code)
    return program(model.dataset, write(model, file_name))


def _to_pth(model: Model) -> bytes:
    import torch  # only this format needs it

    tensors = tensors_of(model)
    if (members := model.architecture.members) > 1:  # as nn.ModuleList names them
        own = {name: tensors.pop(name) for block in model.blocks for name in block.names}
        tensors |= {f"{k}.{name}": each[k] for k in range(members) for name, each in own.items()}
    state = {
        name.replace(".gamma", ".weight").replace(".beta", ".bias"): torch.tensor(value)
        for name, value in tensors.items()
    }
    content = io.BytesIO()
    torch.save(state, content)
    return content.getvalue()
