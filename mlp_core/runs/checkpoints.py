"""A run's two checkpoints on disk: the best on validation, and the last."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from mlp_core.data.description import Dataset
from mlp_core.errors import LabError
from mlp_core.models.arrays import Weights
from mlp_core.models.files import assemble, to_safetensors, unpack
from mlp_core.models.model import Metrics, Model
from mlp_core.paths import write_atomically
from mlp_core.training.optimisers import OPTIMISERS
from mlp_core.training.recipe import Recipe


class Saved(NamedTuple):
    model: Model
    optimiser_state: Weights  # empty once the run has finished

    @property
    def metrics(self) -> Metrics:
        return self.model.card.metrics

    def can_go_on(self, recipe: Recipe) -> bool:
        """Whether training from here ends where an unbroken run does."""
        needed = set(OPTIMISERS[recipe.optimiser].memory)
        return self.metrics.step >= recipe.total_steps or needed <= self.optimiser_state.keys()

    def with_card(self, **changes: object) -> "Saved":
        card = msgspec.structs.replace(self.model.card, **changes)
        return self._replace(model=self.model.with_card(card))


class Damaged(LabError):
    """The file is gone, or is not what was written. A disk that only fails to answer is not."""


def read_checkpoint(path: Path, dataset: Dataset) -> Saved:
    """Unlike an upload, this has no size limit: with the optimiser's state it can pass 100 MB."""
    try:
        tensors, metadata = unpack(path.read_bytes())
        model = replace(assemble(tensors, metadata), dataset=dataset)  # the run knows its owner
    except FileNotFoundError as error:
        raise Damaged("The checkpoint is missing.") from error
    except LabError as error:
        raise Damaged(str(error)) from error
    return Saved(model, {name: value for name, value in tensors.items() if "." not in name})


def write_checkpoint(saved: Saved, path: Path) -> None:
    write_atomically(path, to_safetensors(saved.model, saved.optimiser_state))
