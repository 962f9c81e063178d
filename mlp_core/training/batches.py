"""The training set, served in shuffled and augmented batches.

A batch depends only on the recipe and the step number, never on the batches before it. That is
why a resumed run sees exactly what an unbroken one would.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mlp_core.data.description import Split
from mlp_core.data.kinds import kind_of
from mlp_core.data.kinds.ink.synthetic import BLOCK, synthetic_block
from mlp_core.models.arrays import Array, library
from mlp_core.training.devices import send
from mlp_core.training.examples import Examples, learned_labels
from mlp_core.training.recipe import Recipe

CHUNK = 1024  # small batches are prepared this many examples at a time
SYNTHETIC_SHARE = 0.25

_augmenting = ThreadPoolExecutor(1, "batches")


class Batch(NamedTuple):
    x: Array  # standardised rows
    labels: Array
    targets: Array  # what the network should answer


def training_set(recipe: Recipe) -> Split:
    """The examples that a recipe trains on, with the labels that it is shown."""
    inputs, labels = recipe.split("train")
    return Split(inputs, _with_noise(labels, recipe))


class Batches:
    def __init__(self, recipe: Recipe, device: str, examples: Examples | None = None) -> None:
        self.recipe, self.device = recipe, device
        self.examples = examples or Examples(recipe, device)
        self._shown = learned_labels(recipe.dataset, training_set(recipe).labels)
        self.labels = torch.from_numpy(self._shown).to(device)
        self.per_chunk = max(1, CHUNK // recipe.batch_size)
        self._epoch, self._order = -1, np.empty(0)
        self._chunk, self._batches = (-1, -1), list[Batch]()
        self._ahead: dict[tuple[int, int], Future[list[Batch]]] = {}

    def draw(self, step: int) -> list[Array]:
        """All that a step needs: the inputs, labels and targets, then any dropout masks."""
        x, labels, targets = self[step]
        if self.recipe.mixup:
            shares = self.mixup_shares(step)
            x, targets = mix(x, shares), mix(targets, shares)
        return [x, labels, targets, *self.dropout_masks(step)]

    def __getitem__(self, step: int) -> Batch:
        epoch, batch = divmod(step, self.recipe.steps_per_epoch)
        chunk, place = divmod(batch, self.per_chunk)
        if self._chunk != (epoch, chunk):
            self._chunk, self._batches = (epoch, chunk), self._take(epoch, chunk)
        return self._batches[place]

    def dropout_masks(self, step: int) -> list[Array]:
        """For each hidden layer, 0 where a unit is dropped. The rest grow, so the mean stays."""
        recipe, net, kept = self.recipe, self.recipe.architecture, 1 - self.recipe.dropout
        if not recipe.dropout:
            return []
        generator = self._generator(np.random.default_rng([recipe.seed, step, 0, 3]))
        rows = (net.members,) * (net.members > 1) + (recipe.batch_size,)
        draws = (
            torch.rand(*rows, units, generator=generator, device=self.device)
            for units in net.hidden
        )
        return [self.convert((draw < kept) / kept) for draw in draws]

    def mixup_shares(self, step: int) -> Array:
        """How much each example takes of another: at most half, so that its label still leads."""
        recipe = self.recipe
        rng = np.random.default_rng([recipe.seed, step, 0, 4])
        draws = rng.beta(recipe.mixup, recipe.mixup, (recipe.batch_size, 1)).astype(np.float32)
        return self.convert(send(np.minimum(draws, 1 - draws), self.device))

    def convert(self, tensor: Tensor) -> Array:
        """For the library that trains."""
        if not self.recipe.architecture.uses_numpy:
            return tensor
        return (tensor.double() if tensor.is_floating_point() else tensor).numpy()

    def _take(self, epoch: int, chunk: int) -> list[Batch]:
        """Augmenting takes a quarter of a step, so another core makes the next chunk meanwhile."""
        ready = {place: work.result() for place, work in self._ahead.items()}
        batches = ready.get((epoch, chunk)) or self._prepare(epoch, chunk)
        if self.device == "cpu" and self.recipe.augmentation != "none":
            is_last = (chunk + 1) * self.per_chunk >= self.recipe.steps_per_epoch
            following = (epoch + 1, 0) if is_last else (epoch, chunk + 1)
            self._ahead = {following: _augmenting.submit(self._prepare, *following)}
        return batches

    def _prepare(self, epoch: int, chunk: int) -> list[Batch]:
        size = self.recipe.batch_size
        if epoch != self._epoch:
            self._epoch, self._order = epoch, self._shuffle(epoch)
        rows = self._order[chunk * self.per_chunk * size : (chunk + 1) * self.per_chunk * size]
        made = [self.convert(tensor) for tensor in self._make_chunk(rows, epoch, chunk)]
        whole = len(rows) // size
        parts = (part[: whole * size].reshape(whole, size, *part.shape[1:]) for part in made)
        return list(map(Batch, *parts))

    def _make_chunk(self, rows: np.ndarray, epoch: int, chunk: int) -> Batch:
        recipe, dataset, chosen = self.recipe, self.recipe.dataset, send(rows, self.device)
        inputs, labels = (a.index_select(0, chosen) for a in (self.examples.train, self.labels))
        if recipe.augmentation != "none" and dataset.is_pictures:
            rng = np.random.default_rng([recipe.seed, epoch, chunk, 1])
            generator = self._generator(rng)
            if blocks := recipe.synthetic_blocks:
                digits, written = synthetic_block(int(rng.integers(blocks)))
                every = round(1 / SYNTHETIC_SHARE)
                shape = labels[::every].shape
                picked = torch.randint(BLOCK, shape, generator=generator, device=self.device)
                inputs[::every] = send(digits, self.device)[picked]
                labels[::every] = send(_with_noise(written, recipe), self.device)[picked]
            full = recipe.augmentation == "full"
            inputs = kind_of(dataset).augment(dataset, inputs, full, generator)
        targets = recipe.task.targets(labels)
        if smoothing := recipe.label_smoothing:
            targets = (1 - smoothing) * targets + smoothing / dataset.out_size
        return Batch(self.examples.standardise(inputs, copy=False), labels, targets)

    def _shuffle(self, epoch: int) -> np.ndarray:
        """The rows of an epoch. Balanced, every class comes up equally often."""
        recipe, rng = self.recipe, np.random.default_rng([self.recipe.seed, epoch])
        if not recipe.balance:
            passes = [rng.permutation(recipe.train_size) for _ in range(recipe.repeats)]
            return np.concatenate(passes)
        classes = [np.flatnonzero(self._shown == label) for label in np.unique(self._shown)]
        each = -(-recipe.train_size * recipe.repeats // len(classes))
        return rng.permutation(
            np.concatenate([np.resize(rng.permutation(c), each) for c in classes])
        )

    def _generator(self, rng: np.random.Generator) -> torch.Generator:
        device = "cpu" if self.device == "meta" else self.device
        return torch.Generator(device).manual_seed(int(rng.integers(2**62)))


def mix(values: Array, shares: Array) -> Array:
    """Mixup (Zhang et al.): each example, or its target, takes a share of the one before it."""
    before = library(values).roll(values, 1, -2)
    return values + shares * (before - values)


def _with_noise(labels: np.ndarray, recipe: Recipe) -> np.ndarray:
    """Redraw a share of the labels from all classes or amounts, so some of them come out right."""
    if not recipe.label_noise:
        return labels
    rng = np.random.default_rng([recipe.seed, len(labels), 0, 2])
    rows = rng.permutation(len(labels))[: round(recipe.label_noise * len(labels))]
    noisy, classes = labels.copy(), len(recipe.dataset.classes)
    noisy[rows] = rng.choice(classes or labels, len(rows))
    return noisy
