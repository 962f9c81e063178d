"""Networks that train side by side on one stream of batches, which is prepared only once."""

from typing import Any

from torch import Tensor

from mlp_core.models.layers import Weights
from mlp_core.models.model import Model
from mlp_core.training.batches import Batches
from mlp_core.training.fast import sparse
from mlp_core.training.recipe import Device, Recipe
from mlp_core.training.trainer import Trainer

WINDOW_NUMBERS = 2**24  # of input, kept for the networks that come after the first


class Stack:
    """For recipes that see the same batches. No result depends on the other networks.

    Each takes all the steps of a window in one go, which keeps its weights in the CPU's cache.
    """

    def __init__(self) -> None:
        self.window: dict[tuple[int, bool], tuple[Any, Tensor]] = {}  # by step and form

    def trainer(
        self, recipe: Recipe, model: Model | None, state: Weights | None, device: Device
    ) -> Trainer:
        is_sparse = sparse.suits(recipe, device)
        trainer = (sparse.SparseTrainer if is_sparse else Trainer)(recipe, model, state, device)
        trainer.batches = SharedBatches(recipe, device, self, is_sparse)
        return trainer

    def open_window(self, first: Trainer) -> int:
        """Forget the batches so far. Returns the step up to which the next ones fit."""
        self.window.clear()
        batch = first.recipe.batch_size * first.recipe.dataset.in_size
        return first.step + max(1, WINDOW_NUMBERS // batch)


class SharedBatches(Batches):
    def __init__(self, recipe: Recipe, device: str, stack: Stack, is_sparse: bool) -> None:
        super().__init__(recipe, device)
        self.window, self.is_sparse = stack.window, is_sparse

    def __getitem__(self, step: int) -> tuple[Any, Tensor]:
        if (key := (step, self.is_sparse)) not in self.window:
            x, labels = super().__getitem__(step)
            self.window[key] = sparse.lit_batch(x) if self.is_sparse else x, labels
        return self.window[key]
