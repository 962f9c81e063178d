"""MLP Lab: small neural networks to draw for, look inside and train."""

from __future__ import annotations

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mlp_core.errors import LabError

if TYPE_CHECKING:
    from mlp_core.analysis.prediction import Prediction
    from mlp_core.api import fit, search
    from mlp_core.models.model import Model

__all__ = ["LabError", "fit", "load_model", "predict", "search"]


def __getattr__(name: str) -> Any:
    """`fit` and `search` are loaded when they are asked for, so that importing is instant."""
    if name in ("fit", "search"):
        return getattr(import_module("mlp_core.api"), name)
    raise AttributeError(f"module 'mlp_core' has no attribute {name!r}")


def load_model(model_id: str | os.PathLike[str]) -> Model:
    """Load a shipped model (`mnist/bn-5`), a run's model (its id) or an exported file.

    Raises `LabError`, which names the cause, if there is no such model or it is damaged.
    """
    from mlp_core.runs.registry import find_model  # so that importing the package is instant

    return find_model(os.fspath(model_id))


def predict(model: Model, file: str | os.PathLike[str], drawings: bool = False) -> list[Prediction]:
    """What `mlp-lab predict` finds: one answer for a picture, and one for each row or drawing.

    Raises `LabError`, which names the place and the cause, at the first input that is unreadable.
    """
    from mlp_core.analysis.prediction import predict_file

    found = []
    for place, _, predictions, error in predict_file([model], Path(file), drawings):
        if error:
            raise LabError(f"{os.fspath(file)}{place}: {error}")
        found += predictions
    return found
