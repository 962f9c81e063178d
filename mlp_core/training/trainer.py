"""The training loop. Start with `Trainer.take_step`: the rest watches, steers and saves it."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext

import numpy as np
import torch
from torch import Tensor

from mlp_core.data.datasets import input_statistics, load_split
from mlp_core.errors import LabError
from mlp_core.models.convex import constrained_names, make_non_negative
from mlp_core.models.initialise import initial_weights
from mlp_core.models.layers import Weights
from mlp_core.models.model import ROWS_AT_ONCE, Card, Metrics, Model
from mlp_core.training.batches import Batches
from mlp_core.training.devices import (
    available_devices,
    has_fast_bfloat16,
    keep_freed_memory,
    preferred_device,
    use_threads,
)
from mlp_core.training.fast.choice import quickest_learner, quickest_optimiser
from mlp_core.training.learners import losses_of, score, to_numpy
from mlp_core.training.mixup import mix
from mlp_core.training.optimisers import sign, views
from mlp_core.training.recipe import Device, Recipe
from mlp_core.training.reports import (
    DIVERGED,
    SHOWN_IMAGES,
    Point,
    Report,
    Score,
    probe_step,
    watched_count,
)
from mlp_core.training.whitening import BASIS, FIRST, UNFOLDED, basis_of, fold, unfold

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
        keep_freed_memory()
        self.bfloat16 = recipe.bfloat16 and has_fast_bfloat16(device)
        self.batches = Batches(recipe, device)
        validation = load_split(recipe.dataset, "validation")
        self.val_inputs, self.val_labels = (torch.from_numpy(a).to(device) for a in validation)

        architecture, state = recipe.trained_architecture, optimiser_state or {}
        self.basis: np.ndarray | None = None
        if recipe.whitening:
            sample = recipe.dataset, recipe.train_size, recipe.whitening
            self.basis = state[BASIS] if BASIS in state else basis_of(*sample)
            self._whiten = torch.tensor(self.basis, device=device)
        self.watched = self._prepare(self.val_inputs[: watched_count(architecture)])

        self.learner = quickest_learner(recipe)(recipe, self._first_weights(model, state), device)
        shapes = architecture.parameter_shapes()
        self.optimiser = quickest_optimiser(recipe)(self.learner.flat, shapes)
        for name in self.optimiser.state.keys() & state.keys():
            self.optimiser.state[name] = self.learner.convert(state[name])
        self.parameters = views(self.learner.flat, shapes)
        self.constrained = [self.parameters[name] for name in constrained_names(architecture)]
        matrix_size = sum(math.prod(shape) for shape in shapes.values() if len(shape) == 2)
        self.decayed = self.learner.flat[:matrix_size]  # biases, γ and β do not decay

    def take_step(self) -> tuple[Tensor, Tensor]:
        """One step of gradient descent. Nothing here waits for a GPU."""
        recipe, batches, step = self.recipe, self.batches, self.step
        x, labels = batches[step]
        with self._precision():
            # 1. The examples, and what the network should answer.
            x, targets = self.whiten(x), labels
            if recipe.mixup:
                x, targets = mix(x, labels, batches.mixup_shares(step), recipe.dataset.out_size)
            # 2. Forward and back: the slope of the loss along every parameter.
            logits, gradient = self.learner.gradient(x, targets, batches.dropout_masks(step))
            if recipe.l1:  # the slope of l1 · |w|
                gradient[: len(self.decayed)] += recipe.l1 * sign(self.decayed)
            # 3. Which way to go. For SGD, that is the gradient itself.
            direction = self.optimiser.direction(gradient, step + 1)
        # 4. The step downhill.
        rate = self.learning_rate(step)
        if recipe.weight_decay:
            self.decayed *= 1 - rate * recipe.weight_decay
        self.learner.flat -= rate * direction
        for weights in self.constrained:
            make_non_negative(weights)
        self.step += 1
        return logits, labels

    @property
    def finished(self) -> bool:
        return self.step >= self.recipe.total_steps

    def learning_rate(self, step: int) -> float:
        changes = [rate for since, rate in self.rate_changes if since <= step]
        rate = changes[-1] if changes else self.recipe.learning_rate
        return rate * self.recipe.schedule_factor(step)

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
        after = self.learner.weights(copy=False)
        probe = probe_step(self.recipe.architecture, self.step, before, after)

        logits, labels = (torch.cat(tensors) for tensors in zip(*seen, strict=True))
        losses = losses_of(logits, labels)
        watched_logits = self.learner.logits(self.watched)
        train, watched = score(logits, labels, losses), score(watched_logits, self.val_labels)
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
        return Report(point, to_numpy(losses.view(len(seen), -1).mean(dim=1).float()), probe)

    def run(self) -> Iterator[Report]:
        """Train to the end, keeping the best validation epoch in `best`."""
        while not self.finished:
            report = self.advance(seconds=1)
            best = self.best.card.metrics.val_accuracy if self.best else None
            if (validation := report.point.validation) and improves(validation.accuracy, best):
                self.best = self.model(validation.accuracy)
            yield report

    def validate(self) -> Score:
        pieces = self.val_inputs.split(ROWS_AT_ONCE)
        logits = torch.cat([self.learner.logits(self._prepare(p)) for p in pieces])
        return score(logits, self.val_labels)

    def model(self, val_accuracy: float | None = None) -> Model:
        """A snapshot of the network as it is now."""
        recipe = self.recipe
        settings = recipe.settings | {"rate_changes": list(self.rate_changes)}
        card = Card(Metrics(self.step, self.seconds, val_accuracy), settings)
        mean, std = input_statistics(recipe.dataset)
        weights = self.learner.weights()
        weights[FIRST] = self.fold(weights[FIRST])
        return Model(recipe.dataset, recipe.architecture, weights, mean, std, card)

    def optimiser_state(self) -> Weights:
        state = {name: to_numpy(value) for name, value in self.optimiser.state.items()}
        if self.basis is not None:
            state |= {BASIS: self.basis, UNFOLDED: to_numpy(self.parameters[FIRST])}
        return state

    def whiten(self, x: Tensor) -> Tensor:
        return x if self.basis is None else (x @ self._whiten).float()

    def fold(self, matrix: np.ndarray) -> np.ndarray:
        """From a matrix of the learner's first layer to one for inputs that are not whitened."""
        return matrix if self.basis is None else fold(matrix, self.basis)

    def _prepare(self, inputs: Tensor) -> Tensor:
        return self.whiten(self.batches.standardise(inputs))

    def _precision(self) -> AbstractContextManager[object]:
        return torch.autocast("cpu", torch.bfloat16) if self.bfloat16 else nullcontext()

    def _first_weights(self, model: Model | None, state: Weights) -> Weights:
        recipe = self.recipe
        if not model:
            start = recipe.seed, recipe.init_scale, recipe.init_beta
            return initial_weights(recipe.trained_architecture, *start)
        if self.basis is None:
            return model.weights
        if UNFOLDED in state:  # unfolding rounds, so an exact resume needs the matrix itself
            return model.weights | {FIRST: state[UNFOLDED]}
        return model.weights | {FIRST: unfold(model.weights[FIRST], self.basis)}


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
