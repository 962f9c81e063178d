"""What is known about one run."""

from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np

from mlp_core.data.description import Dataset
from mlp_core.data.sources.shipped import SHIPPED
from mlp_core.models.architecture import ModelName
from mlp_core.models.model import Metrics
from mlp_core.training.recipe import Device, Recipe, parse_recipe
from mlp_core.training.reports import DIVERGED, Point, Score

Status = Literal["queued", "running", "paused", "finished", "stopped", "interrupted", "failed"]
Checkpoint = Literal["best", "last"]
Quantity = Literal["loss", "accuracy"]

CHECKPOINTS: tuple[Checkpoint, ...] = ("best", "last")
ACTIVE: tuple[Status, ...] = ("queued", "running")
RESUMABLE: tuple[Status, ...] = ("paused", "interrupted", "stopped", "failed")
LOCAL = "local"  # the owner of the runs made at this computer, in the app or on the command line


class Run(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    owner: str
    name: str
    number: int = 0  # 1, 2, ... within a workspace, and never given out twice
    created: float  # Unix time
    dataset: Dataset
    model: ModelName
    recipe: Recipe | None  # an uploaded model has none
    lesson: str = ""
    megabytes: float = 0.0  # set aside on disk

    status: Status
    message: str = ""  # why it failed or stopped, and what was found damaged
    device: Device | None = None  # where it trains, once it has begun
    step: int = 0
    seconds: float = 0.0
    checkpoints: dict[Checkpoint, Metrics] = {}
    rate_changes: list[tuple[int, float]] = []

    # Wishes, which whoever trains the run carries out.
    queued_at: float = 0.0
    request: Literal["pause", "stop"] | None = None
    pause_at: int | None = None
    new_rate: float | None = None

    @property
    def best(self) -> Metrics:
        return self.checkpoints.get("best") or self.checkpoints.get("last") or Metrics()

    @property
    def diverged(self) -> bool:
        return self.status == "failed" and self.message.startswith(DIVERGED)

    @property
    def state(self) -> str:
        """Its status, as people are told it."""
        return "diverged" if self.diverged else self.status if self.recipe else "uploaded"

    @property
    def progress(self) -> float:
        return self.step / self.recipe.total_steps if self.recipe else 1.0

    @property
    def peak_rate(self) -> float:
        """The learning rate that the schedule scales, with the latest change."""
        if self.new_rate or self.rate_changes:
            return self.new_rate or self.rate_changes[-1][1]
        return self.recipe.learning_rate if self.recipe else 0.0


class Epoch(NamedTuple):
    step: int  # its last
    train: Score  # the mean over its batches
    validation: Score  # at its end, on the whole validation set


class History(msgspec.Struct, frozen=True):
    points: list[Point]
    losses: np.ndarray  # the training loss of step 1, 2, ...

    def epochs(self) -> list[Epoch]:
        """Those that have ended. Charts of several runs draw these, and lessons quote them."""
        epochs, began, previous, loss, accuracy = [], 0, 0, 0.0, 0.0
        for point in self.points:
            steps, previous = point.step - previous, point.step
            loss, accuracy = (
                loss + steps * point.train.loss,
                accuracy + steps * point.train.accuracy,
            )
            if point.validation:
                mean = Score(loss / (point.step - began), accuracy / (point.step - began))
                epochs.append(Epoch(point.step, mean, point.validation))
                began, loss, accuracy = point.step, 0.0, 0.0
        return epochs


def decode_run(row: bytes) -> Run:
    """Format version 1 named the data set, and kept a recipe's settings flat."""
    try:
        return msgspec.json.decode(row, type=Run)
    except msgspec.ValidationError:
        old = msgspec.json.decode(row, type=dict[str, Any])
    if not isinstance(old.get("dataset"), str) or old["dataset"] not in SHIPPED:
        raise msgspec.ValidationError("This is no run of any format version.")
    dataset, flat = (
        SHIPPED[old["dataset"]],
        msgspec.convert(old.get("recipe"), dict[str, Any] | None),
    )
    recipe = flat and parse_recipe(dataset, {n: v for n, v in flat.items() if n != "dataset"})
    return msgspec.convert(old | {"dataset": dataset, "recipe": recipe}, Run)
