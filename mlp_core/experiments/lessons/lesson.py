"""What a lesson's file holds, and what follows from it."""

import re
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from mlp_core.data.datasets import BUILT_IN
from mlp_core.data.description import Cloud, Dataset
from mlp_core.data.shelf import Shelf
from mlp_core.data.sources.clouds import GENERATED, STANDARD, dataset_of, parse_cloud
from mlp_core.data.sources.shipped import MNIST
from mlp_core.errors import LabError
from mlp_core.experiments.lessons.claims import (
    Results,
    best_of,
    parse_claim,
    parts_of,
    quoted,
)
from mlp_core.experiments.lessons.mistakes import convert
from mlp_core.models.activations import ActivationName
from mlp_core.models.architecture import ModelName
from mlp_core.runs.limits import ACTIVE_LIMIT
from mlp_core.runs.quantities import Quantity
from mlp_core.runs.run import CLASS
from mlp_core.training.presets import make_recipe
from mlp_core.training.recipe import Recipe

MAX_GUESSES = 5
OWN_CHAPTER = "More lessons"
POINT_SETTINGS = ("shape", "classes", "noise", "features", "count", "train_share", "seed")

Text = Annotated[str, Meta(min_length=1)]
_RESULT = re.compile(r"\{([^{}]*)\}")


class LessonRun(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: Text
    settings: dict[str, Any] = {}
    points: dict[str, Any] = {}


class Guess(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    text: Text
    right_if: Annotated[list[str], Meta(min_length=1)]  # claims, which must all hold


class ByHand(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How "One step, by hand" is set when a lesson leads there."""

    activation: ActivationName = "tanh"
    deep: bool = False
    zero: bool = False


class LessonFields(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    title: Text
    chapter: Text = OWN_CHAPTER
    question: Text
    reading: Text  # may quote results: {run.metric}
    expect: list[str] = []  # what the reading takes for granted: "a.metric > b.metric + 0.01"
    guesses: Annotated[dict[str, Guess], Meta(max_length=MAX_GUESSES)] = {}
    chart: Quantity = "accuracy"
    lowest_accuracy: Annotated[float, Meta(ge=0, lt=1)] = 0  # where the chart's axis starts
    highest_loss: Annotated[float, Meta(gt=0, le=1e6)] | None = None  # makes its axis linear
    show_training: bool = False
    dataset: str = MNIST.name
    points: dict[str, Any] = {}  # changes to a data set of points, for all runs
    model: ModelName = "bn-5"
    settings: dict[str, Any] = {}  # changes to the `original` preset, for all runs
    runs: Annotated[dict[str, LessonRun], Meta(min_length=1, max_length=ACTIVE_LIMIT)]
    open: str | None = None  # the run that opens in Train or the Playground; by default the last
    by_hand: ByHand | None = None


class Lesson(LessonFields, frozen=True, kw_only=True):
    file: str = ""  # tells a copy from its original: "shipped/depth.toml", "own/mine.toml"

    def recipe(self, run: str, **changes: object) -> Recipe:
        settings = self.settings | self.runs[run].settings | changes
        if fixed := sorted(settings.keys() & {"dataset", "model", "preset"}):
            raise LabError(f"`{fixed[0]}` cannot be among the settings.")
        dataset = self.dataset_for(run)
        as_in_playground = {"repeats": 1} if dataset.cloud else {}
        return make_recipe(dataset, self.model, "original", **as_in_playground | settings)

    def dataset_for(self, run: str) -> Dataset:
        dataset = BUILT_IN.get(self.dataset) or Shelf(CLASS).get(self.dataset)
        changes = self.points | self.runs[run].points
        if not changes:
            return dataset
        if dataset.cloud is None:
            raise LabError(f"`dataset` must be one of {', '.join(STANDARD)}.")
        if changes.get("shape", dataset.cloud.shape) not in GENERATED:
            raise LabError(f"`shape` must be one of {', '.join(GENERATED)}.")
        if unknown := [name for name in changes if name not in POINT_SETTINGS]:
            raise LabError(f"Points have no `{unknown[0]}`. They have {', '.join(POINT_SETTINGS)}.")
        settings = msgspec.structs.asdict(dataset.cloud) | changes
        convert(settings, Cloud)  # for its plainer message
        return dataset_of(parse_cloud(settings))

    def named_recipes(self) -> list[tuple[str, Recipe]]:
        return [(run.name, self.recipe(key)) for key, run in self.runs.items()]

    @property
    def quotes(self) -> list[str]:
        """The results in the reading, as run.metric."""
        return _RESULT.findall(self.reading)

    @property
    def charts(self) -> list[Quantity]:
        """Its own chart, and any other that the reading quotes from."""
        return list(dict.fromkeys([self.chart, *(parts_of(name)[2] for name in self.quotes)]))

    @property
    def draws_training(self) -> bool:
        return self.show_training or any(".train_" in name for name in self.quotes)

    @property
    def choices(self) -> dict[str, str]:
        """What a reader can guess. A file without guesses asks which run will end best."""
        if self.guesses or len(self.runs) == 1:
            return {key: guess.text for key, guess in self.guesses.items()}
        return {key: f"{run.name} ends best" for key, run in self.runs.items()}

    def right_choices(self, results: Results) -> list[str]:
        """The runs decide this, not the file."""
        if self.guesses:
            claims = {key: map(parse_claim, guess.right_if) for key, guess in self.guesses.items()}
            return [key for key in claims if all(claim.holds(results) for claim in claims[key])]
        ends = {key: results[f"{key}.val_{self.chart}"] for key in self.runs}
        best = best_of(ends.values(), self.chart)
        return [key for key in self.choices if ends[key] == best]

    def verdict(self, guess: str | None, results: Results) -> str:
        """How a guess fared."""
        choices, right = self.choices, self.right_choices(results)
        if not choices:
            return ""
        if guess in right:
            return f"Your guess, “{choices[guess]}”, was right."
        answer = f"The runs say: “{choices[right[0]]}”." if right else "None of the guesses fits."
        return f"You guessed “{choices[guess]}”. {answer}" if guess in choices else answer

    def read(self, results: Results) -> str:
        return _RESULT.sub(lambda match: quoted(match[1], results[match[1]]), self.reading)

    def unmet(self, results: Results) -> list[str]:
        """A sentence for each expectation that these results do not bear out."""
        names = {key: run.name for key, run in self.runs.items()}
        claims = map(parse_claim, self.expect)
        return [claim.failure(results, names) for claim in claims if not claim.holds(results)]


def unnumbered(file: str) -> str:
    """A shipped lesson stays the same one when the course grows and its number changes."""
    return re.sub(r"^shipped/\d+-", "shipped/", file)
