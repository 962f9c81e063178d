"""What is known about one run."""

import math
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np

from mlp_core.data.description import Dataset, Part, Split
from mlp_core.data.folds import load_fold
from mlp_core.data.sources.shipped import SHIPPED
from mlp_core.models.architecture import ModelName
from mlp_core.models.model import Metrics
from mlp_core.models.tasks import METRICS, Metric, MetricName, Score
from mlp_core.training.recipe import Device, Recipe, parse_recipe
from mlp_core.training.reports import DIVERGED, Point
from mlp_core.training.scoring import baseline

Status = Literal["queued", "running", "paused", "finished", "stopped", "interrupted", "failed"]
Checkpoint = Literal["best", "last"]

CHECKPOINTS: tuple[Checkpoint, ...] = ("best", "last")
ACTIVE: tuple[Status, ...] = ("queued", "running")
RESUMABLE: tuple[Status, ...] = ("paused", "interrupted", "stopped", "failed")
LOCAL = "local"  # the owner of the runs made at this computer, in the app or on the command line
CLASS = "class"  # the owner of the data sets and models that a lecturer shares


class Group(msgspec.Struct, frozen=True, kw_only=True):
    """Runs that one press started: a lesson's or a search's. Each of them carries it."""

    id: str
    kind: Literal["lesson", "search"]
    title: str
    varied: dict[str, list[Any]] = {}  # a search's settings, each with its values
    seeds: int = 1
    folds: int = 1  # more, if it is cross-validated

    @property
    def size(self) -> int:
        """How many runs a search has, with those that could not be made."""
        return self.seeds * self.folds * math.prod(map(len, self.varied.values()))


class Place(msgspec.Struct, frozen=True):
    """Where a search's run trains, among others side by side.

    It never changes: a product's rounding may depend on its size, and a resumed run's must not.
    """

    stack: str  # the id of the run in its first place
    number: int
    seeds: list[int]  # of all its places


class Run(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    owner: str
    name: str
    number: int = 0  # 1, 2, ... within a workspace, and never given out twice
    created: float  # Unix time
    dataset: Dataset
    model: ModelName
    recipe: Recipe | None  # none if it was uploaded, shared or given a threshold
    group: Group | None = None
    place: Place | None = None
    megabytes: float = 0.0  # set aside on disk

    status: Status
    message: str = ""  # why it failed or stopped, and what was found damaged
    device: Device | None = None  # where it trains, once it has begun
    extracted: float | None = None  # the share of its photos with features, until all have them
    step: int = 0
    seconds: float = 0.0
    watched_score: float | None = msgspec.field(default=None, name="watched_accuracy")  # latest
    checkpoints: dict[Checkpoint, Metrics] = {}
    rate_changes: list[tuple[int, float]] = []

    # Wishes, which whoever trains the run carries out.
    queued_at: float = 0.0
    request: Literal["pause", "stop"] | None = None
    pause_at: int | None = None
    new_rate: float | None = None

    @property
    def tag(self) -> str:
        """Its number, which for a shared model must not pass for that of one's own run."""
        return f"{'Class ' * (self.owner == CLASS)}#{self.number}"

    @property
    def best(self) -> Metrics:
        return self.checkpoints.get("best") or self.checkpoints.get("last") or Metrics()

    @property
    def metric_name(self) -> MetricName:
        return self.recipe.metric if self.recipe else self.best.metric

    @property
    def metric(self) -> Metric:
        """What its scores are, and how they are shown."""
        return METRICS[self.metric_name]

    def baseline(self, part: Part = "test") -> float | None:
        """What guessing scores. None if that was never measured and the examples are gone."""
        if part == "test" and self.best.baseline_score is not None:
            return self.best.baseline_score
        return baseline(self.dataset, self.metric_name, part, self.fold)

    @property
    def fold(self) -> int:
        """Those after the first serve only to rank a search."""
        return self.recipe.fold if self.recipe else 1

    def split(self, part: Part) -> Split:
        return load_fold(self.dataset, part, self.fold)

    @property
    def network(self) -> str:
        """Its network's name. An upload's layers are known to its file alone."""
        return self.recipe.name if self.recipe else "model"

    @property
    def lesson(self) -> str:
        """The title of the lesson that started it, if one did."""
        return self.group.title if self.group and self.group.kind == "lesson" else ""

    @property
    def search(self) -> Group | None:
        return self.group if self.group and self.group.kind == "search" else None

    @property
    def entry(self) -> str:
        """The id under which it waits, is listed and counts towards limits. A search is one."""
        return self.search.id if self.search else self.id

    @property
    def diverged(self) -> bool:
        return self.status == "failed" and self.message.startswith(DIVERGED)

    @property
    def state(self) -> str:
        """Its status, as people are told it."""
        return "diverged" if self.diverged else self.status if self.recipe else "added"

    @property
    def progress(self) -> float:
        return self.step / self.recipe.total_steps if self.recipe else 1.0

    @property
    def rates(self) -> list[float]:
        """The learning rates that it has trained with: its recipe's, then any set by hand."""
        is_replaced = any(step == 0 for step, _ in self.rate_changes)
        first = [self.recipe.learning_rate] if self.recipe and not is_replaced else []
        return first + [rate for _, rate in self.rate_changes]

    @property
    def steering(self) -> str:
        """The changes of its learning rate, in words."""
        return ", ".join(f"{rate:g} after step {step:,}" for step, rate in self.rate_changes)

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
        epochs, scores, steps, previous = [], [], [], 0
        for point in self.points:
            scores.append(msgspec.structs.astuple(point.train))
            steps.append(point.step - previous)
            previous = point.step
            if point.validation:
                loss, accuracy, value = np.average(np.array(scores, float), 0, steps).tolist()
                mean = Score(loss, None if math.isnan(accuracy) else accuracy, value)
                epochs.append(Epoch(point.step, mean, point.validation))
                scores, steps = [], []
        return epochs


def decode_run(row: bytes) -> Run:
    """A row of any format version. Only versions from 3 on have the key "group"."""
    if b'"group":' in row:
        return msgspec.json.decode(row, type=Run)
    old = msgspec.json.decode(row, type=dict[str, Any])
    if isinstance(old.get("dataset"), str):
        old |= _described(old["dataset"], msgspec.convert(old.get("recipe"), dict[str, Any] | None))
    if title := old.get("lesson"):  # the runs of one press were made at the same moment
        old["group"] = {"id": str(old.get("created")), "kind": "lesson", "title": title}
    return msgspec.convert(old, Run)


def _described(name: str, flat: dict[str, Any] | None) -> dict[str, object]:
    """Version 1 named the data set, and kept a recipe's settings flat."""
    if name not in SHIPPED:
        raise msgspec.ValidationError("This is no run of any format version.")
    recipe = flat and parse_recipe(SHIPPED[name], {n: v for n, v in flat.items() if n != "dataset"})
    return {"dataset": SHIPPED[name], "recipe": recipe}
