"""Training on points as a film: a fixed number of frames, each a picture of the network.

Nothing here is stored. A film depends only on its recipe and its edits, so visitors share one.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakValueDictionary

import msgspec
import numpy as np

from mlp_core.analysis.curve import Fit, fit
from mlp_core.analysis.plane import Picture, picture
from mlp_core.data.datasets import load_split
from mlp_core.errors import LabError
from mlp_core.models.architecture import Architecture
from mlp_core.models.layers.linear import Linear
from mlp_core.models.model import Model
from mlp_core.models.network import body_of, parameters_of
from mlp_core.models.tasks import Score
from mlp_core.runs.checkpoints import Saved
from mlp_core.training.batches import training_set
from mlp_core.training.recipe import Recipe
from mlp_core.training.reports import DIVERGED_LOSS, Report, why_diverged
from mlp_core.training.trainer import Trainer

FRAMES = 160
SLOW_START = 1.5  # frame i is at (i / last) ** this of training, since most happens early
SAVED_EVERY = 10  # frames. A film with another edit goes on from the last such frame before it

# What one film may cost. Each of the last two is some tens of seconds of one core.
MAX_PARAMETERS, MAX_MEMBERS = 50_000, 4
MAX_LAYER_STEPS = 160_000  # steps × (hidden layers + 2): with small layers, each call takes as long
MAX_WORK = 10**10  # points × parameters, where handling a point counts as POINT_WORK parameters
POINT_WORK = 500
MAX_EDITS, MAX_WEIGHT = 100, 1000


class Edit(NamedTuple):
    """At this frame, one weight is set by hand. Layers, units and sources count from 1."""

    frame: int
    layer: int
    unit: int
    source: int  # the unit or input that it comes from; 0 for the bias
    value: float

    def check(self, architecture: Architecture) -> None:
        sizes = architecture.sizes
        if architecture.members > 1:
            raise LabError("Weights can be set by hand only in a single network.")
        if not (
            0 <= self.frame < FRAMES
            and 0 < self.layer < len(sizes)
            and 0 < self.unit <= sizes[self.layer]
            and 0 <= self.source <= sizes[self.layer - 1]
        ):
            raise LabError("The network has no such weight.")
        if not abs(self.value) <= MAX_WEIGHT:
            raise LabError(f"A weight can be set from −{MAX_WEIGHT:,} to {MAX_WEIGHT:,}.")
        if self.value < 0 and parameters_of(architecture)[self._array(architecture)].non_negative:
            raise LabError("A convex network has no negative weight after its first layer.")

    def applied_to(self, model: Model) -> Model:
        name = self._array(model.architecture)
        values = model.weights[name].copy()
        values[(self.unit - 1, self.source - 1) if self.source else self.unit - 1] = self.value
        return replace(model, weights=model.weights | {name: values})

    def _array(self, architecture: Architecture) -> str:
        matrix, biases = body_of(architecture).all(Linear)[self.layer - 1].names
        return matrix if self.source else biases


class Frame(msgspec.Struct, frozen=True):
    step: int
    train: Score
    validation: Score
    picture: Picture | Fit


class Film:
    """Grows by a frame with each `add_frame`, which only one thread at a time may call."""

    def __init__(self, recipe: Recipe, edits: tuple[Edit, ...] = ()) -> None:
        if found := problems(recipe):
            raise LabError(" ".join(found))
        self.recipe, self.edits = recipe, edits
        self.frames: list[Frame] = []
        self.diverged = ""  # why the film ends early, if it does
        self.seconds = 0.0  # that computing it has taken
        self._saved: dict[int, Saved] = {}
        self._points = training_set(recipe), load_split(recipe.dataset, "validation")
        self._trainer = Trainer(recipe)

    @property
    def ended(self) -> bool:
        return len(self.frames) == FRAMES or bool(self.diverged)

    def has(self, frames: int) -> bool:
        """So many, or all that it will ever have."""
        return len(self.frames) >= frames or self.ended

    @np.errstate(all="ignore")  # overflow shows in the loss, as divergence
    def add_frame(self) -> None:
        """By bare steps. Reports for a run's charts cost as much again, and wait for `retrain`."""
        if self.ended:
            return
        began, trainer, frame = time.thread_time(), self._trainer, len(self.frames)
        steps = step_of(frame, self.recipe) - trainer.step
        for _ in range(steps):
            trainer.take_step()
        is_edited = self._edit(trainer, frame)
        if frame % SAVED_EVERY == 0:
            self._saved[frame] = Saved(trainer.model(), trainer.optimiser_state())
        is_new = steps or is_edited or not self.frames
        added = self._frame_of(trainer.model()) if is_new else self.frames[-1]
        if steps and not is_edited and not added.train.loss < DIVERGED_LOSS:  # or NaN
            self.diverged = why_diverged(trainer.step)
        else:
            self.frames.append(added)
        self.seconds += time.thread_time() - began

    def retrain(self, frame: int) -> tuple[Saved, list[Report]]:
        """The network of a frame, with all that it needs to train on, and the reports up to it."""
        if not 0 <= frame < len(self.frames):
            raise LabError("Training has not got that far.")
        trainer, reports = Trainer(self.recipe), []
        for each in range(frame + 1):
            while trainer.step < (step := step_of(each, self.recipe)):
                reports += trainer.advance(math.inf, step)
            self._edit(trainer, each)
        return Saved(trainer.model(), trainer.optimiser_state()), reports

    def start_from(self, other: "Film") -> None:
        """Start with the frames of a film of the same recipe, up to where their edits differ."""
        differing = [edit.frame for edit in set(self.edits) ^ set(other.edits)]
        alike = min([len(other.frames), *differing])
        self._saved = {
            frame: saved for frame, saved in other._saved.copy().items() if frame < alike
        }
        if self._saved:
            last, saved = max(self._saved.items())
            self.frames = other.frames[: last + 1]
            self._trainer.load(*saved)

    def _edit(self, trainer: Trainer, frame: int) -> bool:
        """Set the weights that were edited at this frame. Returns whether there are any."""
        edits = [edit for edit in self.edits if edit.frame == frame]
        for edit in edits:
            trainer.load(edit.applied_to(trainer.model()), trainer.optimiser_state())
        return bool(edits)

    def _frame_of(self, model: Model) -> Frame:
        """Scored on all the points, as the network would answer: no dropout, and running means."""
        train, validation = (
            model.task.score(model.unchecked_logits(inputs), labels)
            for inputs, labels in self._points
        )
        shown = fit(model) if model.architecture.is_regression else picture(model)
        return Frame(model.card.metrics.step, train, validation, shown)


_in_use: WeakValueDictionary[tuple[Recipe, tuple[Edit, ...]], Film] = WeakValueDictionary()


def film_of(recipe: Recipe, edits: tuple[Edit, ...] = (), earlier: Sequence[Film] = ()) -> Film:
    """The film that anyone is watching already, or a new one that borrows from an `earlier`."""
    if film := _in_use.get((recipe, edits)):
        return film
    film = Film(recipe, edits)
    if akin := next((other for other in earlier if other.recipe == recipe), None):
        film.start_from(akin)
    return _in_use.setdefault((recipe, edits), film)


def step_of(frame: int, recipe: Recipe) -> int:
    return math.ceil(recipe.total_steps * (frame / (FRAMES - 1)) ** SLOW_START)


def most_epochs(recipe: Recipe) -> int:
    """How many epochs of this recipe a film may have."""
    network = recipe.architecture
    layer_steps = max(1, recipe.steps_per_epoch) * (network.depth + 2)
    points = recipe.train_size * recipe.repeats + recipe.dataset.sizes[1]
    work = points * (network.parameter_count + POINT_WORK)
    return min(MAX_LAYER_STEPS // layer_steps, MAX_WORK // work)


def problems(recipe: Recipe) -> list[str]:
    """Why there can be no film of it; empty if there can."""
    if found := recipe.problems():
        return found
    if (count := recipe.architecture.parameter_count) > MAX_PARAMETERS:
        return [
            f"This network has {count:,} parameters, and the Playground plays up to "
            f"{MAX_PARAMETERS:,}. Take units away, or use the Train page."
        ]
    if recipe.architecture.members > MAX_MEMBERS:
        return [f"The Playground shows up to {MAX_MEMBERS} members. Choose fewer, under More."]
    if recipe.epochs > (most := most_epochs(recipe)):
        return [
            f"{recipe.epochs:,} epochs of this are too much to compute while you watch: "
            f"{most:,} would fit. Lower the epochs, raise the batch size or take units away."
        ]
    return []
