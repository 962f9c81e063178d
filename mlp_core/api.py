"""What a notebook calls. The pages and the command line start and train runs by the same calls."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from mlp_core.data.datasets import BUILT_IN, feature_cache
from mlp_core.data.description import Dataset, TaskName
from mlp_core.data.extractor.weights import WITHOUT_IT
from mlp_core.data.sources.terminal import fetch_extractor, progress_bar
from mlp_core.errors import LabError
from mlp_core.experiments.search import results
from mlp_core.experiments.search.plan import Plan, begin, make_plan
from mlp_core.models.architecture import ModelName
from mlp_core.runs.crew import train_search
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.run import RESUMABLE, Run, Status
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from mlp_core.training.presets import NEW_WEIGHTS, Preset, make_recipe, wants_features
from mlp_core.training.recipe import Recipe

if TYPE_CHECKING:
    from pandas import DataFrame

    from mlp_core.fitted import Fitted


def fit(
    data: Any,
    label: str | None = None,
    *,
    model: ModelName | None = None,
    preset: Preset = "default",
    task: TaskName | None = None,
    name: str | None = None,
    progress: bool = True,
    **settings: Any,
) -> Fitted:
    """Train a network, and keep the run where the app shows it.

    `data` is a data set's name, a path, a DataFrame or a pair (X, y), and `label` the column to
    predict. With no `model`, the recipe is the one that suits the data. Any setting overrules it.
    """
    from mlp_core.fitted import Fitted  # it loads pandas and Plotly

    workspace = Workspace(Store())
    recipe = recipe_for(dataset_for(workspace, data, label, task), model, preset, settings)
    run = train(workspace, start(workspace, recipe, name, status="paused"), progress)
    if run.status == "failed":
        raise LabError(run.message)
    return Fitted(workspace.store, run)


def search(
    data: Any,
    label: str | None = None,
    *,
    vary: Mapping[str, Sequence[Any]],
    seeds: int = 1,
    model: ModelName | None = None,
    preset: Preset = "default",
    task: TaskName | None = None,
    progress: bool = True,
    **settings: Any,
) -> DataFrame:
    """Train every combination of the values in `vary`, on all cores. The best row comes first.

    They are ranked on validation, and only the winner has a test score. `load_model` takes a `run`.
    """
    from mlp_core.fitted import ranking

    workspace = Workspace(Store())
    dataset = dataset_for(workspace, data, label, task)
    runs = begin(workspace, plan(dataset, vary, seeds, model, preset, settings))
    ranked = results.combinations(finish_search(workspace, runs[0].entry, progress))
    return ranking(workspace.store, ranked)


def dataset_for(
    workspace: Workspace, data: Any, label: str | None, task: TaskName | None
) -> Dataset:
    """New examples become a data set of one's own. The same ones are stored only once."""
    own = OwnData(workspace)
    if isinstance(data, str) and (data in BUILT_IN or own.shelf.is_taken(data)):
        dataset = own.find(data)
        if label not in (None, dataset.label_column) or task not in (None, dataset.task):
            raise LabError(f"{dataset.title} has its label already. For another, give its file.")
        return dataset
    if isinstance(data, str) and not Path(data).expanduser().exists():
        known = ", ".join([*BUILT_IN, *(dataset.name for dataset in own.shelf.datasets())])
        raise LabError(f"{data!r} is neither a file nor a data set. There are: {known}.")
    from mlp_core.data.sources.importing import read_data

    imported = read_data(data, label, task)
    stem = Path(data).stem if isinstance(data, str | os.PathLike) else ""
    dataset, is_new = own.adopt(
        stem or imported.collection.dataset.label_column, imported.collection
    )
    if is_new:
        skipped = [
            f"{len(imported.skipped):,} left out, such as {': '.join(first)}"
            for first in imported.skipped[:1]
        ]
        print(f"Kept as the data set {dataset.name!r}.", *imported.notes, *skipped, sep="\n")
    return dataset


def recipe_for(
    dataset: Dataset, model: ModelName | None, preset: Preset, settings: Mapping[str, Any]
) -> Recipe:
    """Fetches the extractor if the recipe needs it. A default one makes do without."""
    if settings.get("inputs") == "features" and dataset.can_have_features:
        fetch_extractor()
    elif "inputs" not in settings and wants_features(dataset, model, preset):
        try:
            fetch_extractor()
        except LabError as error:
            print(error, WITHOUT_IT, sep="\n", file=sys.stderr)
    return make_recipe(dataset, model, preset, **settings)


def start(
    workspace: Workspace, recipe: Recipe, name: str | None = None, status: Status = "queued"
) -> Run:
    """A queued run is a worker's to train. A paused one is left for `train`."""
    name = name or f"{recipe.dataset.name} {recipe.name}"
    return workspace.start([(name, recipe)], status=status)[0]


def train(workspace: Workspace, run: Run, progress: bool = True) -> Run:
    """In this process, from its last checkpoint to its end. Interrupted, it can be resumed."""
    from mlp_core.runs.job import Job  # it loads PyTorch

    if run.dataset.kind == "features":
        _compute_features(run.dataset)
    job = Job(workspace.store, run.id, expected=(*RESUMABLE, "queued"))
    total = run.recipe.total_steps if run.recipe else 0
    try:
        with _threads_kept(), _bar(progress, total=total, initial=run.step, unit="step") as bar:
            while job.advance():
                if (score := job.run.best.val_score) is not None:
                    shown = run.metric.show(score, 2)
                    bar.set_postfix_str(f"best validation {shown}", refresh=False)
                bar.update(job.run.step - bar.n)
    finally:
        job.release()
    return job.run


def plan(
    dataset: Dataset,
    vary: Mapping[str, Sequence[Any]],
    seeds: int,
    model: ModelName | None,
    preset: Preset,
    settings: Mapping[str, Any],
) -> Plan:
    if twice := vary.keys() & settings.keys():
        raise LabError(f"`{min(twice)}` is given twice. List all its values among those to vary.")
    fixed: dict[str, Any] = {"threads": 1}  # the cores go to different runs
    fixed |= {"start_from": ""} if vary.keys() & NEW_WEIGHTS else {}
    if "features" in vary.get("inputs", ()) and dataset.can_have_features:
        fetch_extractor()
    return make_plan(recipe_for(dataset, model, preset, fixed | dict(settings)), vary, seeds)


def finish_search(workspace: Workspace, search_id: str, progress: bool = True) -> list[Run]:
    with _bar(progress, unit="run") as bar:
        for runs in train_search(workspace, search_id):
            bar.total = len(runs)
            bar.update(int(sum(run.diverged or run.progress for run in runs)) - bar.n)
    return workspace.entry(search_id)


def _compute_features(dataset: Dataset) -> None:
    """A job would compute them too, but not say so here."""
    fetch_extractor()
    cache = feature_cache(dataset)
    with progress_bar() as show:
        while (share := cache.fill(seconds=0.2)) < 1:
            show("Computing the photos' features", share)


def _bar(shown: bool, **options: Any) -> Any:
    """Jupyter paints standard error red, and a program's standard output may be its result."""
    stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
    return tqdm(file=stream, leave=False, disable=not shown, **options)


@contextmanager
def _threads_kept() -> Iterator[None]:
    """Training sets the threads of the whole process, which is the caller's."""
    import torch
    from threadpoolctl import threadpool_limits

    before = torch.get_num_threads()
    with threadpool_limits(None):
        try:
            yield
        finally:
            torch.set_num_threads(before)
