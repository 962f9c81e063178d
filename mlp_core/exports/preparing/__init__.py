"""From a user's file or row to a model's input, in code that needs no MLP Lab.

The modules beside this one are handed out as they are, from their first import on.
"""

from importlib.resources import files

from mlp_core.data.description import Dataset
from mlp_core.data.kinds.points import feature_keys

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
        case "photo":
            return _source("photo")
        case "table":
            columns = (
                f"    ({c.name!r}, {c.usual!r}, {list(c.categories)!r}),\n" for c in dataset.columns
            )
            return _source("table").replace("= []", f"= [\n{''.join(columns)}]", 1)
        case "points":
            features = ", ".join(FORMULAS[key] for key in feature_keys(dataset.cloud))
            return _source("point").replace("[x, y]", f"[{features}]")


def _source(name: str) -> str:
    text = (files(__name__) / f"{name}.py").read_text(encoding="utf-8")
    return text[text.index("import ") :]
