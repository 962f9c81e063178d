"""A model for use elsewhere: its file, and the lines that run it without MLP Lab."""

import io
from typing import Literal, get_args

from mlp_core.errors import LabError
from mlp_core.models.export.code import numpy_code, torch_code
from mlp_core.models.files import tensors_of, to_npz, to_safetensors
from mlp_core.models.model import Model

Format = Literal["safetensors", "npz", "pth"]
FORMATS: tuple[Format, ...] = get_args(Format)


def format_of(file_name: str) -> Format:
    for name in FORMATS:
        if file_name.lower().endswith(f".{name}"):
            return name
    raise LabError("The file name must end in .safetensors, .npz or .pth.")


def export_model(model: Model, kind: Format) -> bytes:
    if kind != "pth":
        return to_npz(model) if kind == "npz" else to_safetensors(model)
    import torch  # only this format needs it

    state = {
        name.replace(".gamma", ".weight").replace(".beta", ".bias"): torch.tensor(value)
        for name, value in tensors_of(model).items()
    }
    content = io.BytesIO()
    torch.save(state, content)
    return content.getvalue()


def loading_code(model: Model, file_name: str) -> str:
    """Python that defines `logits(inputs)` from an exported file."""
    write = torch_code if format_of(file_name) == "pth" else numpy_code
    return "\n".join(write(model, file_name)) + "\n"
