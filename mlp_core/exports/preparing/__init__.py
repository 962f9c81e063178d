"""From a user's file or row to a model's input, in code that needs no MLP Lab.

The modules beside this one are handed out as they are, from their first import on.
"""

import re
from importlib.resources import files
from inspect import getsource

from mlp_core.data import names
from mlp_core.data.description import MAX_LABEL_LENGTH, Dataset
from mlp_core.data.extractor import dinov2, weights
from mlp_core.data.kinds.points import feature_keys
from mlp_core.data.tables import numbers, reading, words

FORMULAS = {
    "x": "x",
    "y": "y",
    "x2": "x * x",
    "y2": "y * y",
    "xy": "x * y",
    "sinx": "np.sin(x)",
    "siny": "np.sin(y)",
}


def preparing_code(dataset: Dataset) -> str:
    """Python that defines `prepare`, which gives one input. Users' text goes into it by repr."""
    match dataset.kind:
        case "ink":
            return _source("writing" if dataset.centred else "grey")
        case "photo" | "features":
            return _photo_code(dataset)
        case "table":
            return _table_code(dataset)
        case "points":
            features = ", ".join(FORMULAS[key] for key in feature_keys(dataset.cloud))
            code = _source("point").replace("[x, y]", f"[{features}]")
            is_curve = dataset.cloud and dataset.cloud.is_curve
            return code.replace(", y: float", "") if is_curve else code


def _photo_code(dataset: Dataset) -> str:
    """For features, with the very source that MLP Lab computes them with."""
    code, side = _source("photo"), dataset.photo_side
    stored = f"photo.resize(({side}, {side}))" if side else "ImageOps.fit(photo, (32, 32))"
    code = code.replace("photo.resize((128, 128))", stored)
    if dataset.kind == "photo":
        return code
    where = f"{weights.REPOSITORY!r}, {weights.FILE!r}, revision=REVISION"
    loading = (
        "from huggingface_hub import hf_hub_download\nfrom safetensors.numpy import load_file\n\n"
        f"REVISION = {weights.REVISION!r}  # of {weights.NAME}, {weights.MEGABYTES} MB\n"
        f"extractor = load_file(hf_hub_download({where}))\n"
    )
    code = code.replace(
        "np.array(stored.resize((32, 32)))", "extract(extractor, np.array(stored))[0]"
    )
    return "\n\n".join([getsource(dinov2).partition("\n")[2], loading, code])


def _table_code(dataset: Dataset) -> str:
    """The very source that MLP Lab reads cells with, and the model's columns."""
    parts = [
        f"from types import SimpleNamespace as Column\n\nMAX_LABEL_LENGTH = {MAX_LABEL_LENGTH}\n",
        getsource(names.one_line),
        getsource(names.class_name),
        *map(getsource, (words, numbers, reading)),
        _source("table"),
    ]
    without = r'(?m)\A""".*\n|^from mlp_core\S* import (\([^)]*\)|.*)\n'  # docstring, own imports
    code = "\n\n".join(re.sub(without, "", part) for part in parts)
    columns = "".join(f"    {column!r},\n" for column in dataset.columns)
    return code.replace("COLUMNS: list[Column] = []", f"COLUMNS = [\n{columns}]")


def _source(name: str) -> str:
    text = (files(__name__) / f"{name}.py").read_text(encoding="utf-8")
    return text[text.index("import ") :]
