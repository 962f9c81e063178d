"""Lessons: a question, the runs that answer it and a reading, in one TOML file each."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from mlp_core.data.catalog import DatasetName
from mlp_core.errors import LabError
from mlp_core.models.architecture import ModelName
from mlp_core.paths import ASSETS, home
from mlp_core.runs.queue import ACTIVE_LIMIT
from mlp_core.runs.run import History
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
Figures = Mapping[str, float]  # by "run.metric"


class LessonRun(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: Text
    settings: dict[str, Any] = {}


class Lesson(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    title: Text
    question: Text
    reading: Text  # may quote figures: {run.metric}
    expect: list[str] = []  # what the reading takes for granted: "a.metric > b.metric + 0.01"
    chart: Literal["accuracy", "loss"] = "accuracy"
    lowest_accuracy: Annotated[float, Meta(ge=0, lt=1)] = 0  # where the chart's axis starts
    show_training: bool = False
    dataset: DatasetName = "mnist"
    model: ModelName = "bn-5"
    settings: dict[str, Any] = {}  # changes to the `original` preset, for all runs
    runs: Annotated[dict[str, LessonRun], Meta(min_length=1, max_length=ACTIVE_LIMIT)]

    def recipe(self, run: str, **changes: object) -> Recipe:
        settings = self.settings | self.runs[run].settings | changes
        if fixed := sorted(settings.keys() & {"dataset", "model", "preset"}):
            raise LabError(f"`{fixed[0]}` cannot be among the settings.")
        return make_recipe(self.dataset, self.model, "original", **settings)

    def read(self, figures: Figures) -> str:
        def quote(match: re.Match[str]) -> str:
            return (
                f"{figures[match[1]]:.1%}"
                if match[1].endswith("accuracy")
                else f"{figures[match[1]]:.3g}"
            )

        return _FIGURE.sub(quote, self.reading)

    def unmet(self, figures: Figures) -> list[str]:
        """The expectations that these figures do not bear out."""
        claims = zip(self.expect, map(_parse_claim, self.expect), strict=True)
        return [text for text, (a, b, margin) in claims if not figures[a] > figures[b] + margin]


def lesson_files() -> dict[str, Path]:
    """By the name in their link: the lessons that ship, then a teacher's own."""
    files = [f for folder in (ASSETS, home()) for f in sorted((folder / "lessons").glob("*.toml"))]
    return {re.sub(r"^\d+-", "", file.stem): file for file in files}


def load_lesson(path: Path) -> Lesson:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise LabError(f"it is larger than {MAX_FILE_BYTES // 1024} KB.")
        lesson = msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Lesson)
        _check(lesson)
    except UnicodeDecodeError as error:
        raise LabError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise LabError(f"{path.name}: {error}".replace("`$.", "`")) from error
    return lesson


def figures_of(run: str, recipe: Recipe, history: History) -> dict[str, float]:
    """A run's metrics. Those of training are means over its last epoch."""
    points = history.points
    scores = [point.validation for point in points if point.validation] or [points[-1].watched]
    starts = [0, *(point.step for point in points)]
    spans = [(p, p.step - start) for p, start in zip(points, starts, strict=False)]
    recent = [(p, steps) for p, steps in spans if p.step > points[-1].step - recipe.steps_per_epoch]
    total = sum(steps for _, steps in recent)
    values = (
        scores[-1].accuracy,
        max(score.accuracy for score in scores),
        sum(p.train.accuracy * steps for p, steps in recent) / total,
        scores[-1].loss,
        min(score.loss for score in scores),
        sum(p.train.loss * steps for p, steps in recent) / total,
    )
    return {f"{run}.{metric}": value for metric, value in zip(METRICS, values, strict=True)}


def _check(lesson: Lesson) -> None:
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
