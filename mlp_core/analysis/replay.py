"""A run's step taken once more, on a copy, to see what went into it and what came out.

A batch depends only on the recipe and the step number, and a checkpoint holds the optimiser's
state. So the copy does what the run does, and the run need record nothing.
"""

from typing import NamedTuple

import msgspec
import numpy as np

from mlp_core.data.datasets import input_statistics
from mlp_core.data.description import Split
from mlp_core.runs.checkpoints import Saved
from mlp_core.runs.run import Run
from mlp_core.training.learners import to_numpy
from mlp_core.training.optimisers import SGD, Array, views
from mlp_core.training.trainer import Trainer, choose_device

FIRST = "linear1.weight"


class Replayed(NamedTuple):
    """The arrays are the first layer's, each (units, inputs)."""

    step: int  # counted from 1
    rate: float
    batch: Split  # after augmentation, on the data set's own scale
    weights: np.ndarray  # before the step
    gradient: np.ndarray
    change: np.ndarray


class _Witness(SGD):
    """Stands between the trainer and its optimiser, and keeps the gradient that passes."""

    def __init__(self, optimiser: SGD) -> None:
        self.optimiser, self.state = optimiser, optimiser.state

    def direction(self, gradient: Array, step: int) -> Array:
        self.gradient = to_numpy(gradient)  # a copy: some optimisers work in place
        return self.optimiser.direction(gradient, step)


@np.errstate(all="ignore")  # the step may be the one that diverges
def replay(run: Run, start: Saved | None, step: int) -> Replayed:
    """Go from a checkpoint before `step`, or from the initial weights, through that step."""
    assert run.recipe is not None
    recipe = msgspec.structs.replace(run.recipe, threads=1)  # the setting holds for a whole process
    # Each device draws its own random numbers. Without them, the CPU only rounds differently.
    is_random = recipe.augmentation != "none" or recipe.dropout
    device = choose_device(recipe, run.device) if is_random else "cpu"
    model, state = start or (None, None)
    trainer = Trainer(recipe, model, state, device)
    wished = [(run.step, run.new_rate)] if run.new_rate else []
    trainer.rate_changes = [*run.rate_changes, *wished]
    while trainer.step < step - 1:
        trainer.take_step()

    x, labels = map(to_numpy, trainer.batches[trainer.step])
    mean, deviation = input_statistics(recipe.dataset)
    inputs = ((x * deviation + mean) * recipe.dataset.scale).reshape(-1, *recipe.dataset.shape)
    before, rate = trainer.learner.weights()[FIRST], trainer.learning_rate(trainer.step)
    trainer.optimiser = witness = _Witness(trainer.optimiser)
    trainer.take_step()
    gradient = views(witness.gradient, recipe.trained_architecture.parameter_shapes())[FIRST]
    change = trainer.learner.weights()[FIRST] - before
    return Replayed(
        step, rate, Split(inputs, labels), *map(trainer.fold, (before, gradient, change))
    )
