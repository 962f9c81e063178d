"""Everything that decides how a training run turns out."""

import math
from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from mlp_core.data.catalog import DATASETS
from mlp_core.errors import LabError
from mlp_core.models.architecture import Architecture

OptimiserName = Literal["sgd", "momentum", "adamw", "muon"]
Schedule = Literal["constant", "drop", "cosine", "one-cycle"]
Augmentation = Literal["none", "light", "full"]
Device = Literal["auto", "cpu", "cuda", "mps"]

MAX_STEPS = 2_000_000
MIN_LEARNING_RATE, MAX_LEARNING_RATE = 1e-6, 100.0


class Recipe(Architecture, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A network and how to train it. On one CPU, the same recipe gives the same weights."""

    init_scale: Annotated[float, Meta(ge=0.001, le=100)] = 1.0
    optimiser: OptimiserName = "adamw"
    learning_rate: Annotated[float, Meta(ge=MIN_LEARNING_RATE, le=MAX_LEARNING_RATE)] = 0.003
    schedule: Schedule = "one-cycle"
    batch_size: Annotated[int, Meta(ge=1, le=4096)] = 256
    epochs: Annotated[int, Meta(ge=1, le=1000)] = 10
    weight_decay: Annotated[float, Meta(ge=0, le=1)] = 0.0
    label_smoothing: Annotated[float, Meta(ge=0, le=0.5)] = 0.0
    augmentation: Augmentation = "none"
    train_size: Annotated[int, Meta(ge=10, le=48_000)]
    label_noise: Annotated[float, Meta(ge=0, le=1)] = 0.0  # share of labels drawn at random
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    device: Device = "auto"
    threads: Annotated[int, Meta(ge=1, le=16)] = 1  # here because it decides the order of sums
    fused_batchnorm: bool = True  # off: the readable layer and autograd
    bfloat16: bool = False  # multiply in 16 bits where the CPU can; weights stay in 32

    @property
    def architecture(self) -> Architecture:
        return Architecture(**{f: getattr(self, f) for f in Architecture.__struct_fields__})

    @property
    def steps_per_epoch(self) -> int:
        """Full batches only. The images left over differ from epoch to epoch."""
        return self.train_size // self.batch_size

    @property
    def total_steps(self) -> int:
        return self.epochs * self.steps_per_epoch

    def schedule_factor(self, step: int) -> float:
        """The share of the learning rate that is used at `step`, counted from 0."""
        done = (step + 0.5) / self.total_steps
        return {
            "constant": 1.0,
            "drop": 1.0 if done < 0.75 else 0.1,
            "cosine": (1 + math.cos(math.pi * done)) / 2,
            "one-cycle": min(done / 0.1, (1 - done) / 0.9),  # up for a tenth, then down
        }[self.schedule]

    def problems(self) -> list[str]:
        dataset = DATASETS[self.dataset]
        rules = {
            "BatchNorm needs batches of at least two: one image has no variance to divide by. "
            "Raise the batch size, or turn BatchNorm off.": self.batchnorm and self.batch_size < 2,
            "NumPy runs on the CPU only. Choose the CPU, or a PyTorch network.": (
                self.uses_numpy and self.device in ("cuda", "mps")
            ),
            f"{dataset.title} has only {dataset.train_size:,} training images.": (
                self.train_size > dataset.train_size
            ),
            f"A batch of {self.batch_size:,} is larger than the {self.train_size:,} training "
            "images. Lower the batch size.": self.batch_size > self.train_size,
            f"That is {self.total_steps:,} steps, and the limit is {MAX_STEPS:,}. Train for fewer "
            "epochs or with larger batches.": self.total_steps > MAX_STEPS,
        }
        return super().problems() + [message for message, broken in rules.items() if broken]


def parse_recipe(settings: Mapping[str, object]) -> Recipe:
    """Check each setting's type and range. Whether they fit together is for `problems`."""
    try:
        return msgspec.convert(settings, Recipe, strict=False)
    except msgspec.ValidationError as error:
        raise LabError(f"Invalid setting: {error}.".replace("`$.", "`")) from error
