"""Layers, tasks and optimisers are written once, in what NumPy and PyTorch spell alike."""

import sys
from types import ModuleType
from typing import Any

import numpy as np

Array = Any  # np.ndarray or torch.Tensor
Weights = dict[str, Array]


def library(array: Array) -> ModuleType:
    """NumPy or PyTorch, whichever made the array. By custom it is called `xp`."""
    return sys.modules["torch"] if type(array).__module__.startswith("torch") else np


def argmax(array: Array) -> Array:
    """Along the last axis. On a short one, PyTorch's own takes ten times as long as its `max`."""
    return array.argmax(axis=-1) if library(array) is np else array.max(dim=-1).indices


def to_numpy(array: Array, copy: bool = True) -> np.ndarray:
    """By default a copy, which later steps of training cannot change."""
    if isinstance(array, np.ndarray):
        return array.copy() if copy else array
    return np.asarray(array.to("cpu", copy=copy).contiguous().numpy())
