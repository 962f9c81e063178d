"""The training set as one tensor, served in shuffled and augmented batches.

A batch depends only on the recipe and the step number, never on the batches before it. That is
why a resumed run sees exactly what an unbroken one would.
"""

import numpy as np
import torch
from torch import Tensor

from mlp_core.data.datasets import input_statistics, load_split
from mlp_core.data.description import Split
from mlp_core.data.kinds import kind_of
from mlp_core.data.kinds.ink.synthetic import BLOCK, synthetic_block
from mlp_core.training.recipe import Recipe

CHUNK = 1024  # small batches are prepared this many examples at a time
SYNTHETIC_SHARE = 0.15
SYNTHETIC_BLOCKS_PER_EPOCH = 2  # the variety of synthetic digits grows with the length of a run


def training_set(recipe: Recipe) -> Split:
    """The examples that a recipe trains on, with the labels that it is shown."""
    inputs, labels = load_split(recipe.dataset, "train").take(slice(recipe.train_size))
    return Split(inputs, _with_noise(labels, recipe))


class Batches:
    def __init__(self, recipe: Recipe, device: str) -> None:
        self.recipe, self.device = recipe, device
        self.inputs, self.labels = (torch.from_numpy(a).to(device) for a in training_set(recipe))
        mean, std = (torch.from_numpy(a).to(device) for a in input_statistics(recipe.dataset))
        self.gain, self.offset = 1 / (recipe.dataset.scale * std), -mean / std
        self.is_centred = bool(mean.any())
        self.per_chunk = max(1, CHUNK // recipe.batch_size)
        self.generator = torch.Generator(device)
        self._epoch, self._order = -1, torch.empty(0)
        self._chunk, self._batches = (-1, -1), list[tuple[Tensor, Tensor]]()
        self._synthetic: dict[int, list[Tensor]] = {}

    def __getitem__(self, step: int) -> tuple[Tensor, Tensor]:
        epoch, batch = divmod(step, self.recipe.steps_per_epoch)
        chunk, place = divmod(batch, self.per_chunk)
        if self._chunk != (epoch, chunk):
            self._chunk, self._batches = (epoch, chunk), self._prepare(epoch, chunk)
        return self._batches[place]

    def dropout_masks(self, step: int) -> list[Tensor]:
        """For each hidden layer, 0 where a unit is dropped. The rest grow, so the mean stays."""
        recipe, kept = self.recipe, 1 - self.recipe.dropout
        if not recipe.dropout:
            return []
        self.generator.manual_seed(
            int(np.random.default_rng([recipe.seed, step, 0, 3]).integers(2**62))
        )
        shapes = ((recipe.batch_size, units) for units in recipe.architecture.hidden)
        draws = (
            torch.rand(shape, generator=self.generator, device=self.device) for shape in shapes
        )
        return [(draw < kept) / kept for draw in draws]

    def mixup_shares(self, step: int) -> Tensor:
        """How much each example takes of another: at most half, so that its label still leads."""
        recipe = self.recipe
        rng = np.random.default_rng([recipe.seed, step, 0, 4])
        draws = rng.beta(recipe.mixup, recipe.mixup, (recipe.batch_size, 1)).astype(np.float32)
        return self._send(np.minimum(draws, 1 - draws))

    def standardise(self, inputs: Tensor, copy: bool = True) -> Tensor:
        """(input / scale − mean) / deviation, as rows. Without `copy`, it may use up `inputs`."""
        x = inputs.flatten(1).to(torch.float32, copy=copy).mul_(self.gain)
        return x.add_(self.offset) if self.is_centred else x

    def _send(self, array: np.ndarray) -> Tensor:
        """A plain copy to CUDA would first wait for all the steps that are under way."""
        return torch.from_numpy(array).to(self.device, non_blocking=self.device == "cuda")

    def _prepare(self, epoch: int, chunk: int) -> list[tuple[Tensor, Tensor]]:
        recipe = self.recipe
        if epoch != self._epoch:
            rng = np.random.default_rng([recipe.seed, epoch])
            passes = [rng.permutation(recipe.train_size) for _ in range(recipe.repeats)]
            self._epoch, self._order = epoch, self._send(np.concatenate(passes))
        size = self.per_chunk * recipe.batch_size
        rows = self._order[chunk * size : (chunk + 1) * size]
        inputs, labels = self.inputs.index_select(0, rows), self.labels.index_select(0, rows)
        if recipe.augmentation != "none":
            rng = np.random.default_rng([recipe.seed, epoch, chunk, 1])
            self.generator.manual_seed(int(rng.integers(2**62)))
            full = recipe.augmentation == "full"
            if full and recipe.dataset.synthetic_digits:
                self._mix_in_synthetic(inputs, labels, rng)
            inputs = kind_of(recipe.dataset).augment(recipe.dataset, inputs, full, self.generator)
        x = self.standardise(inputs, copy=False)
        return list(zip(x.split(recipe.batch_size), labels.split(recipe.batch_size), strict=True))

    def _mix_in_synthetic(self, inputs: Tensor, labels: Tensor, rng: np.random.Generator) -> None:
        number = int(rng.integers(min(200, SYNTHETIC_BLOCKS_PER_EPOCH * self.recipe.epochs)))
        if number not in self._synthetic:
            block = synthetic_block(number)
            arrays = block.inputs, _with_noise(block.labels, self.recipe)
            self._synthetic[number] = [self._send(array) for array in arrays]
        every = round(1 / SYNTHETIC_SHARE)
        shape = labels[::every].shape
        rows = torch.randint(BLOCK, shape, generator=self.generator, device=self.device)
        inputs[::every], labels[::every] = (tensor[rows] for tensor in self._synthetic[number])


def _with_noise(labels: np.ndarray, recipe: Recipe) -> np.ndarray:
    """Redraw a share of the labels from all classes, so that some of them come out right."""
    rng = np.random.default_rng([recipe.seed, len(labels), 0, 2])
    rows = rng.permutation(len(labels))[: round(recipe.label_noise * len(labels))]
    noisy = labels.copy()
    noisy[rows] = rng.integers(recipe.dataset.out_size, size=len(rows))
    return noisy
