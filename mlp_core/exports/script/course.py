"""How a network was trained: its recipe, and what its owner did along the way."""

from typing import Annotated, NamedTuple

import msgspec

from mlp_core.analysis.threshold import threshold_of
from mlp_core.data.description import Dataset
from mlp_core.errors import LabError
from mlp_core.models.model import Metrics, Model
from mlp_core.runs.registry import run_model
from mlp_core.runs.run import Checkpoint, Run
from mlp_core.runs.store import Store
from mlp_core.training.recipe import MAX_LEARNING_RATE, Recipe, parse_recipe

RateChanges = list[tuple[int, Annotated[float, msgspec.Meta(gt=0, le=MAX_LEARNING_RATE)]]]


class Course(NamedTuple):
    recipe: Recipe
    rate_changes: RateChanges
    last_step: int | None = None  # if it ended before the recipe does
    keeps_best: bool = True  # or else the last weights
    val_score: float | None = None
    is_exercise: bool = False  # in NumPy, with the passes and the loss left to a student

    @property
    def uses_numpy(self) -> bool:
        return self.is_exercise or self.recipe.architecture.uses_numpy


def course_of_run(store: Store, run: Run, which: Checkpoint = "best") -> Course:
    """A run that was left unfinished ends at its checkpoint. One that is under way does not."""
    if not run.recipe:
        return course_of_model(run_model(store, run), run.dataset)
    course = Course(run.recipe, run.rate_changes, keeps_best=which == "best")
    metrics = run.checkpoints.get(which, run.best)
    if run.status in ("stopped", "paused", "interrupted"):
        return _ending_at(metrics, course)
    return course._replace(val_score=metrics.val_score if run.status == "finished" else None)


def course_of_model(model: Model, dataset: Dataset, finished: bool = False) -> Course:
    """From what a file says, which is checked like any input.

    A file does not say how long its run went on, so unless `finished`, it ends at the file's step.
    """
    if threshold_of(model):
        raise LabError("This model was not trained, but made by giving another one a threshold.")
    settings = {name: value for name, value in model.card.recipe.items() if name != "dataset"}
    try:
        changes = msgspec.convert(settings.pop("rate_changes", []), RateChanges)
        recipe = parse_recipe(dataset, settings)
    except (LabError, msgspec.ValidationError) as error:
        raise LabError("This model's file does not say how it was trained.") from error
    if problems := recipe.problems():
        raise LabError(f"This model's recipe cannot be trained. {problems[0]}")
    course = Course(recipe, changes, val_score=model.card.metrics.val_score)
    return course if finished else _ending_at(model.card.metrics, course)


def _ending_at(metrics: Metrics, course: Course) -> Course:
    early = 0 < metrics.step < course.recipe.total_steps
    return course._replace(last_step=metrics.step if early else None, val_score=metrics.val_score)
