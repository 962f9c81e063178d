"""Lessons: a question, the runs that answer it and a reading, in one TOML file each."""

import re
import tomllib
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta

from mlp_core.data.datasets import BUILT_IN
from mlp_core.data.sources.shipped import MNIST
from mlp_core.errors import LabError
from mlp_core.models.architecture import NETWORKS, ModelName
from mlp_core.numbers import percent
from mlp_core.paths import ASSETS, home
from mlp_core.runs.queue import ACTIVE_LIMIT
from mlp_core.runs.run import History, Quantity
from mlp_core.training.presets import make_recipe
from mlp_core.training.recipe import Recipe

MAX_FILE_BYTES = 64 * 1024
METRICS = (
    "val_accuracy",
    "best_val_accuracy",
    "train_accuracy",
    "val_loss",
    "best_val_loss",
    "train_loss",
)

_FIGURE = re.compile(r"\{([^{}]*)\}")
_CLAIM = re.compile(r"\s*(\S+)\s*>\s*(\S+)\s*(?:([+-])\s*(\d*\.?\d+))?\s*")

Text = Annotated[str, Meta(min_length=1)]
_NUMBERED = re.compile(r"(?:(\d+)-(?=.))?(.*)", re.DOTALL)
CURLY_QUOTES = "“”„‘’"

Figures = Mapping[str, float]  # by "run.metric"
_CHOICES = {"chart": get_args(Quantity), "model": NETWORKS}


class LessonRun(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: Text
    settings: dict[str, Any] = {}


class Lesson(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    title: Text
    question: Text
    reading: Text  # may quote figures: {run.metric}
    expect: list[str] = []  # what the reading takes for granted: "a.metric > b.metric + 0.01"
    chart: Quantity = "accuracy"
    lowest_accuracy: Annotated[float, Meta(ge=0, lt=1)] = 0  # where the chart's axis starts
    show_training: bool = False
    dataset: str = MNIST.name
    model: ModelName = "bn-5"
    settings: dict[str, Any] = {}  # changes to the `original` preset, for all runs
    runs: Annotated[dict[str, LessonRun], Meta(min_length=1, max_length=ACTIVE_LIMIT)]

    def recipe(self, run: str, **changes: object) -> Recipe:
        settings = self.settings | self.runs[run].settings | changes
        if fixed := sorted(settings.keys() & {"dataset", "model", "preset"}):
            raise LabError(f"`{fixed[0]}` cannot be among the settings.")
        return make_recipe(BUILT_IN[self.dataset], self.model, "original", **settings)

    @property
    def charts(self) -> list[Quantity]:
        """Its own chart, and the other one too if the reading quotes from that."""
        quoted = [name.rpartition("_")[2] for name in _FIGURE.findall(self.reading)]
        return [self.chart, *(q for q in get_args(Quantity) if q != self.chart and q in quoted)]

    @property
    def draws_training(self) -> bool:
        return self.show_training or any(".train_" in n for n in _FIGURE.findall(self.reading))

    def read(self, figures: Figures) -> str:
        def quote(match: re.Match[str]) -> str:
            value = figures[match[1]]
            return percent(value) if match[1].endswith("accuracy") else f"{value:.3g}"

        return _FIGURE.sub(quote, self.reading)

    def unmet(self, figures: Figures) -> list[str]:
        """The expectations that these figures do not bear out."""
        claims = zip(self.expect, map(_parse_claim, self.expect), strict=True)
        return [text for text, (a, b, margin) in claims if not figures[a] > figures[b] + margin]


def lesson_files() -> dict[str, Path]:
    """By the name in their link: the lessons that ship, then a teacher's own.

    Of files that would share a name, the last keeps it, so a teacher can take over a shipped link.
    The others stay in the list, as NAME-2 and so on.
    """
    files = [file for folder in (ASSETS, home()) for file in _in_order(folder / "lessons")]
    names = [_number_and_name(file)[1] for file in files]
    for place in reversed(range(len(names))):
        if (name := names[place]) in names[place + 1 :]:
            names[place] = next(f"{name}-{n}" for n in count(2) if f"{name}-{n}" not in names)
    return dict(zip(names, files, strict=True))


def load_lesson(path: Path) -> Lesson:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise LabError(f"it is larger than {MAX_FILE_BYTES // 1024} KB.")
        lesson = msgspec.convert(_parse_toml(path.read_text(encoding="utf-8-sig")), Lesson)
        _check(lesson)
    except UnicodeDecodeError as error:
        raise LabError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise LabError(f"{path.name}: its brackets are nested too deeply.") from error
    except (OSError, ValueError, msgspec.ValidationError) as error:
        message = f"{path.name}: {error}".replace("`$.", "`")
        for field, choices in _CHOICES.items():
            message += f". Choose one of {', '.join(choices)}." * message.endswith(f"`{field}`")
        raise LabError(message) from error
    return lesson


def figures_of(run: str, history: History) -> dict[str, float]:
    """A finished run's metrics, read off the points that its chart marks."""
    epochs = history.epochs()
    values = (
        epochs[-1].validation.accuracy,
        max(epoch.validation.accuracy for epoch in epochs),
        epochs[-1].train.accuracy,
        epochs[-1].validation.loss,
        min(epoch.validation.loss for epoch in epochs),
        epochs[-1].train.loss,
    )
    return {f"{run}.{metric}": value for metric, value in zip(METRICS, values, strict=True)}


def _in_order(folder: Path) -> list[Path]:
    """Numbered files first, 2 before 10. Editors and macOS leave hidden ones beside them."""
    files = (file for file in folder.glob("*") if file.suffix.lower() == ".toml" and file.is_file())
    return sorted((f for f in files if not f.name.startswith((".", "~"))), key=_number_and_name)


def _number_and_name(file: Path) -> tuple[float, str]:
    number, name = _NUMBERED.findall(file.stem)[0]
    return float(number or "inf"), name


def _parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        # Within a text a curly quote does no harm. One beside an = or at a line's end does.
        misplaced = re.compile(rf"[=\[,]\s*[{CURLY_QUOTES}]|[{CURLY_QUOTES}]\s*[,\]}}]?\s*$")
        lines = text.split("\n")
        place = re.search(r"line (\d+)", str(error))
        number = int(place[1]) if place else len(lines)
        if misplaced.search(lines[number - 1]):
            raise LabError(
                f"line {number} has a curly quote, as word processors write them. Type a plain "
                '" in its place.'
            ) from error
        raise


def _check(lesson: Lesson) -> None:
    if lesson.dataset not in BUILT_IN:
        raise LabError(f"`dataset` must be one of {', '.join(BUILT_IN)}.")
    for run in lesson.runs:
        try:
            if problems := lesson.recipe(run).problems():
                raise LabError(problems[0])
        except LabError as error:
            raise LabError(f"in `settings` or `runs.{run}.settings`: {error}") from error
    known = {f"{run}.{metric}" for run in lesson.runs for metric in METRICS}
    quoted = {
        "reading": _FIGURE.findall(lesson.reading),
        "expect": [name for claim in lesson.expect for name in _parse_claim(claim)[:2]],
    }
    for field, names in quoted.items():
        if unknown := [name for name in names if name not in known]:
            raise LabError(
                f"`{field}` names {unknown[0]}. Write run.metric, with a run out of "
                f"{', '.join(lesson.runs)} and a metric out of {', '.join(METRICS)}."
            )


def _parse_claim(claim: str) -> tuple[str, str, float]:
    if not (match := _CLAIM.fullmatch(claim)):
        raise LabError(f'`expect` has "{claim}". Write it like "a.val_loss > b.val_loss + 0.1".')
    return match[1], match[2], float(match[3] + match[4]) if match[3] else 0.0
