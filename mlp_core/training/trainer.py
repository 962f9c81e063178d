"""The training loop."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import nullcontext
from functools import cache

import numpy as np
import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor
from torch.nn.functional import cross_entropy

from mlp_core.data.datasets import input_statistics, load_split
from mlp_core.errors import LabError
from mlp_core.models.convex import constrained_names, make_non_negative
from mlp_core.models.initialise import initial_weights
from mlp_core.models.layers import Weights
from mlp_core.models.model import ROWS_AT_ONCE, Card, Metrics, Model
from mlp_core.training.batches import Batches
from mlp_core.training.devices import available_devices, has_fast_bfloat16, preferred_device
from mlp_core.training.fast.fused import FusedLearner, can_fuse
from mlp_core.training.learners import NumpyLearner, TorchLearner, to_numpy
from mlp_core.training.optimisers import OPTIMISERS, sign, views
from mlp_core.training.recipe import Device, Recipe
from mlp_core.training.reports import (
    DIVERGED,
    SHOWN_IMAGES,
    WATCHED_IMAGES,
    Point,
    Report,
    Score,
    probe_step,
)

DIVERGED_LOSS = 1e8


class Diverged(LabError):
    pass


class Trainer:
    """Trains one recipe a little at a time, so that its caller can watch, steer and save it.

    To go on from a checkpoint, pass what `model` and `optimiser_state` returned.
    """

    def __init__(
        self,
        recipe: Recipe,
        model: Model | None = None,
        optimiser_state: Weights | None = None,
        device: Device | None = None,
    ) -> None:
        if problems := recipe.problems():
            raise LabError(" ".join(problems))
        self.recipe = recipe
        self.step = model.card.metrics.step if model else 0
        self.seconds = model.card.metrics.train_seconds if model else 0.0
        self.rate_changes: list[tuple[int, float]] = []  # from this step on, this learning rate
        self.best: Model | None = None

        self.device = device = device or choose_device(recipe)
        use_threads(recipe.threads)
        self.bfloat16 = recipe.bfloat16 and has_fast_bfloat16(device)
        self.batches = Batches(recipe, device)
        validation = load_split(recipe.dataset, "validation")
        self.val_inputs, self.val_labels = (torch.from_numpy(a).to(device) for a in validation)
        self.watched = self.batches.standardise(self.val_inputs[:WATCHED_IMAGES])

        architecture = recipe.architecture
        weights = (
            model.weights
            if model
            else initial_weights(architecture, recipe.seed, recipe.init_scale)
        )
        kind = (
            NumpyLearner
            if architecture.uses_numpy
            else FusedLearner
            if can_fuse(recipe)
            else TorchLearner
        )
        self.learner = kind(recipe, weights, device)
        shapes = architecture.parameter_shapes()
        self.optimiser = OPTIMISERS[recipe.optimiser](self.learner.flat, shapes)
        for name, value in (optimiser_state or {}).items():
            if name in self.optimiser.state:
                self.optimiser.state[name] = self.learner.convert(value)
        parameters = views(self.learner.flat, shapes)
        self.constrained = [parameters[name] for name in constrained_names(architecture)]
        matrix_size = sum(math.prod(shape) for shape in shapes.values() if len(shape) == 2)
        self.decayed = self.learner.flat[:matrix_size]  # biases, γ and β do not decay

    @property
    def finished(self) -> bool:
        return self.step >= self.recipe.total_steps

    def learning_rate(self, step: int) -> float:
        changes = [rate for since, rate in self.rate_changes if since <= step]
        rate = changes[-1] if changes else self.recipe.learning_rate
        return rate * self.recipe.schedule_factor(step)

    def take_step(self) -> tuple[Tensor, Tensor]:
        """One step of gradient descent. Nothing here waits for a GPU."""
        x, labels = self.batches[self.step]
        masks, rate = self.batches.dropout_masks(self.step), self.learning_rate(self.step)
        self.step += 1
        with torch.autocast("cpu", torch.bfloat16) if self.bfloat16 else nullcontext():
            logits, gradient = self.learner.gradient(x, labels, masks)
            if self.recipe.l1:  # the slope of l1 · |w|
                gradient[: len(self.decayed)] += self.recipe.l1 * sign(self.decayed)
            direction = self.optimiser.direction(gradient, self.step)
        if self.recipe.weight_decay:
            self.decayed *= 1 - rate * self.recipe.weight_decay
        self.learner.flat -= rate * direction
        for weights in self.constrained:
            make_non_negative(weights)
        return logits, labels

    @np.errstate(all="ignore")  # overflow is caught below, as divergence
    def advance(self, seconds: float, until_step: int | None = None) -> Report:
        """Train for about `seconds`, at least one step and never past the end of an epoch."""
        started = time.perf_counter()
        use_threads(self.recipe.threads)
        epoch = self.recipe.steps_per_epoch
        epoch_end = (self.step // epoch + 1) * epoch
        # The first steps change the most, so reports start close together: 1, 4, 13, 40, ...
        last = min(epoch_end, 3 * self.step + 1, until_step or epoch_end)
        seen = []
        while self.step < last - 1 and time.perf_counter() - started < seconds:
            seen.append(self.take_step())
        before = self.learner.weights()
        seen.append(self.take_step())
        probe = probe_step(self.recipe.architecture, self.step, before, self.learner.weights())

        logits, labels = (torch.cat(tensors) for tensors in zip(*seen, strict=True))
        losses = cross_entropy(logits, labels, reduction="none").view(len(seen), -1).mean(dim=1)
        watched_logits = self.learner.logits(self.watched)
        train, watched = _score(logits, labels), _score(watched_logits, self.val_labels)
        if not (train.loss < DIVERGED_LOSS and math.isfinite(watched.loss)):  # catches NaN too
            raise Diverged(
                f"{DIVERGED} by step {self.step:,}: each step overshot further than the last. "
                "Try a learning rate ten times lower, or a smaller initial weight scale."
            )
        validation = self.validate() if self.step == epoch_end else None
        guesses = watched_logits[:SHOWN_IMAGES].argmax(dim=1).tolist()
        self.seconds += time.perf_counter() - started
        rate = self.learning_rate(self.step - 1)
        point = Point(self.step, self.seconds, rate, train, watched, validation, guesses)
        return Report(point, to_numpy(losses.float()), probe)

    def run(self) -> Iterator[Report]:
        """Train to the end, keeping the best validation epoch in `best`."""
        while not self.finished:
            report = self.advance(seconds=1)
            best = self.best.card.metrics.val_accuracy if self.best else None
            if (score := report.point.validation) and improves(score.accuracy, best):
                self.best = self.model(score.accuracy)
            yield report

    def validate(self) -> Score:
        pieces = self.val_inputs.split(ROWS_AT_ONCE)
        logits = torch.cat([self.learner.logits(self.batches.standardise(p)) for p in pieces])
        return _score(logits, self.val_labels)

    def model(self, val_accuracy: float | None = None) -> Model:
        """A snapshot of the network as it is now."""
        recipe = self.recipe
        settings = recipe.settings | {"rate_changes": list(self.rate_changes)}
        card = Card(Metrics(self.step, self.seconds, val_accuracy), settings)
        mean, std = input_statistics(recipe.dataset)
        return Model(recipe.dataset, recipe.architecture, self.learner.weights(), mean, std, card)

    def optimiser_state(self) -> Weights:
        return {name: to_numpy(value) for name, value in self.optimiser.state.items()}


def improves(val_accuracy: float | None, best: float | None) -> bool:
    """How the best epoch is chosen: by validation accuracy, and of equals the latest.

    On a small validation set ties are common, and the longer-trained network is usually better.
    """
    return val_accuracy is not None and (best is None or val_accuracy >= best)


def choose_device(recipe: Recipe, earlier: Device | None = None) -> Device:
    """A GPU only after a trial step on it: a driver can report a card that it cannot use.

    A resumed run stays on its `earlier` device, since another would round differently.
    """
    device = earlier if earlier and earlier in available_devices() else preferred_device(recipe)
    if device == "cpu":
        return device
    try:
        Trainer(recipe, device=device).take_step()[0].cpu()
    except Exception as error:  # each backend fails in its own way
        logging.getLogger(__name__).warning("A trial step on %s failed: %s", device, error)
        if recipe.device == "auto":
            return "cpu"
        raise LabError(
            f"The {device.upper()} device failed a trial step. Its driver may be too old, or its "
            "memory full. Choose auto or cpu."
        ) from error
    return device


def use_threads(count: int) -> None:
    """Set PyTorch's threads, and hold NumPy to one: two pools would spin against each other."""
    if torch.get_num_threads() != count:
        torch.set_num_threads(count)
    _thread_pools().limit(limits=1)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController().select(internal_api="openblas")


def _score(logits: Tensor, labels: Tensor) -> Score:
    labels = labels[: len(logits)]
    right = int((logits.argmax(dim=1) == labels).sum())
    return Score(cross_entropy(logits, labels).item(), right / len(labels))
