"""A recipe's examples as training needs them: on its device, with one copy for all runs."""

import numpy as np
import torch
from torch import Tensor

from mlp_core.caching import Cache
from mlp_core.data.datasets import input_statistics, label_statistics
from mlp_core.data.description import Dataset, Part
from mlp_core.data.folds import load_fold
from mlp_core.models.model import standardise
from mlp_core.models.shipped import shipped_model
from mlp_core.training.recipe import Recipe


class Examples:
    def __init__(self, recipe: Recipe, device: str) -> None:
        dataset, self.is_pictures = recipe.dataset, recipe.dataset.is_pictures
        self.mean, self.std = _statistics(dataset, recipe.start_from)
        is_ready = self.is_pictures and device == "cpu"
        self.train, self.validation = (
            torch.from_numpy(recipe.split(part).inputs)
            if is_ready
            else _inputs(dataset, part, recipe.fold, recipe.start_from, device)
            for part in ("train", "validation")
        )
        gain, offset = 1 / (dataset.scale * self.std), -self.mean / self.std
        self._gain, self._offset = (torch.tensor(a).float().to(device) for a in (gain, offset))
        self._is_centred = bool(self.mean.any())

    def standardise(self, inputs: Tensor, copy: bool = True) -> Tensor:
        """Pictures stay bytes until here, to save memory. Without `copy`, it may use them up."""
        if not self.is_pictures:
            return inputs
        x = inputs.flatten(1).to(torch.float32, copy=copy).mul_(self._gain)
        return x.add_(self._offset) if self._is_centred else x


def learned_labels(dataset: Dataset, labels: np.ndarray) -> np.ndarray:
    """Classes as they are, and amounts standardised."""
    if dataset.task == "classify":
        return labels
    mean, deviation = label_statistics(dataset)
    return ((labels - mean) / deviation).astype(np.float32)


def _statistics(dataset: Dataset, start_from: str) -> tuple[np.ndarray, np.ndarray]:
    if not start_from:
        return input_statistics(dataset)
    return shipped_model(start_from).input_mean, shipped_model(start_from).input_std


@Cache(megabytes=700)
def _inputs(dataset: Dataset, part: Part, fold: int, start_from: str, device: str) -> Tensor:
    inputs = load_fold(dataset, part, fold).inputs
    if not dataset.is_pictures:
        statistics = _statistics(dataset, start_from)
        inputs = standardise(dataset, inputs, *statistics, np.dtype(np.float32))
    return torch.from_numpy(inputs).to(device)
