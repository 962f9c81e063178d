"""A run's step taken once more, on a copy, to see what went into it and what came out.

A batch depends only on the recipe and the step number, and a checkpoint holds the optimiser's
state. So the copy does what the run does, and the run need record nothing.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import msgspec
import numpy as np

from mlp_core.data.description import Split
from mlp_core.models.arrays import Array, to_numpy
from mlp_core.models.layers.layer import Pass
from mlp_core.models.layers.rescale import Rescale
from mlp_core.models.model import Model
from mlp_core.runs.checkpoints import Saved
from mlp_core.runs.run import Run
from mlp_core.runs.stacks import device_for
from mlp_core.training.devices import on_its_thread
from mlp_core.training.optimisers import SGD
from mlp_core.training.recipe import Device, Recipe
from mlp_core.training.trainer import Trainer
from mlp_core.training.trial import working_device


class Replayed(NamedTuple):
    """The arrays are the first layer's, each (units, inputs). In an ensemble, of member 1."""

    step: int  # counted from 1
    rate: float
    batch: Split  # after augmentation, on the data set's own scale
    weights: np.ndarray  # before the step
    gradient: np.ndarray
    change: np.ndarray


def replay(run: Run, start: Saved | None, step: int) -> Replayed:
    """Go from a checkpoint before `step`, or from the initial weights, through that step."""
    assert run.recipe is not None
    recipe = msgspec.structs.replace(run.recipe, threads=1)  # the setting holds for a whole process
    # Each device draws its own random numbers. Without them, the CPU only rounds differently.
    device = device_for(run) if recipe.augmentation != "none" or recipe.dropout else "cpu"
    requested = [(run.step, run.new_rate)] if run.new_rate else []
    work = partial(_replay, recipe, device, start, [*run.rate_changes, *requested], step)
    return on_its_thread(device, work)


@np.errstate(all="ignore")  # the step may be the one that diverges
def _replay(
    recipe: Recipe, device: Device, start: Saved | None, rates: list[tuple[int, float]], step: int
) -> Replayed:
    trainer = Trainer(recipe, device=working_device(device, recipe))
    trainer.rate_changes = [rates]
    if start:
        trainer.load(*start)
    while trainer.step < step - 1:
        trainer.take_step()

    x, labels, _ = map(to_numpy, trainer.batches[0][trainer.step])
    before, rate = trainer.model(), trainer.learning_rate(trainer.step)
    inputs = (x * before.input_std + before.input_mean) * recipe.dataset.scale
    if recipe.architecture.is_regression:
        labels = Rescale()(Pass(before.weights), labels)
    # The optimiser uses the gradient up, so one more step, without it, finds that again.
    saved = before, trainer.optimiser_state()
    trainer.take_step()
    after, trainer = trainer.model(), Trainer(recipe, device=trainer.device)
    trainer.load(*saved)
    learn = trainer.learn
    learn.optimiser = _Standstill(learn.flat, [])
    trainer.take_step()
    slopes = replace(before, weights=trainer.whitening.fold(trainer.own(learn.gradients, 0)))
    old, gradient, new = map(_first_matrix, (before, slopes, after))
    batch = Split(inputs.reshape(-1, *recipe.dataset.shape), labels)
    return Replayed(step, rate, batch, old, gradient, new - old)


class _Standstill(SGD):
    def update(self, flat: Array, gradient: Array, rate: Array, count: Array) -> None:
        pass


def _first_matrix(model: Model) -> np.ndarray:
    matrix = model.blocks[0].own(model.weights)[0]
    return np.asarray(matrix[0] if model.architecture.members > 1 else matrix)
