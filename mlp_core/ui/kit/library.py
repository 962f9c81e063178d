"""The models that a visitor can choose: shipped, shared, and their own runs."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mlp_core.caching import remembered
from mlp_core.data.datasets import is_available
from mlp_core.data.description import Dataset
from mlp_core.errors import LabError
from mlp_core.experiments.search.results import combinations, state_of
from mlp_core.models.architecture import Architecture
from mlp_core.models.model import Model
from mlp_core.models.shipped import SHIPPED_NAMES, shipped_model
from mlp_core.plots.base import MODEL_COLOURS, Style
from mlp_core.runs.checkpoints import read_checkpoint
from mlp_core.runs.run import ACTIVE, CLASS, Checkpoint, Run
from mlp_core.runs.store import Store, StoreError
from mlp_core.ui.kit.datasets import is_akin
from mlp_core.ui.kit.names import run_style
from mlp_core.ui.kit.visitor import workspace


@dataclass(frozen=True, eq=False)
class Choice:
    """A model in a list. As a cache's key it stands for the weights, without holding them."""

    id: str  # as in the address: a shipped network's name, RUN or RUN/last
    dataset: Dataset
    style: Style
    run: Run | None = None
    checkpoint: Checkpoint | None = None
    short_name: str = ""  # of a run, for a dropdown
    member: int | None = None  # of an ensemble, to take that network alone

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Choice) and self._version == other._version

    def __hash__(self) -> int:
        return hash(self._version)

    @cached_property
    def _version(self) -> tuple[object, ...]:
        """Training brings new weights, and a download more examples to measure them on."""
        saved = self.run and self.checkpoint and self.run.checkpoints[self.checkpoint]
        return self.id, self.dataset, saved, self.member, is_available(self.dataset)

    @property
    def label(self) -> str:
        return self.short_name or f"{self.style.name} (shipped)"

    @property
    def short_style(self) -> Style:
        return Style(self.short_name or self.style.name, self.style.colour)

    @property
    def model(self) -> Model:
        if self.run is None:
            return shipped_model(f"{self.dataset.name}/{self.id.rpartition('/')[2]}")
        if self.checkpoint is None:
            why = "it diverged before its first checkpoint" if self.run.diverged else "not yet"
            raise LabError(
                f"{self.style.name} has no weights to show: {why}. What it recorded is on the "
                "Train page, under BatchNorm, Convergence, and under Activations, Layer health."
            )
        path = Store().checkpoint_path(self.run.id, self.checkpoint)
        try:
            model = _read(path, path.stat().st_mtime_ns, self.dataset)
        except (OSError, LabError) as error:
            cause = error if isinstance(error, LabError) else "It may have been deleted."
            raise LabError(f"{self.style.name} cannot be opened. {cause}") from error
        return model if self.member is None else model.member(self.member)

    @property
    def architecture(self) -> Architecture:
        """A run's is known before it has any weights."""
        if self.run and self.run.recipe:
            return self.run.recipe.architecture
        return self.model.architecture


def shipped(dataset: Dataset) -> list[Choice]:
    return [
        Choice(name, dataset, Style(name, MODEL_COLOURS[name]))
        for name in SHIPPED_NAMES.get(dataset, ())
    ]


def own(dataset: Dataset | None, wanted: Collection[str] = ()) -> list[Choice]:
    """Each run's best checkpoint and, where it is or may become another one, its last.

    Whatever is `wanted` is listed for as long as its run exists.
    """
    try:
        usable = workspace().runs_and_shared()
        runs = [run for run in usable if not dataset or is_akin(run.dataset, dataset)]
    except StoreError:
        return []  # the Train and Runs pages say why; the shipped models still work
    choices = []
    for run in _worth_listing(runs, wanted):
        saved, last_id = run.checkpoints, f"{run.id}/last"
        last: Checkpoint | None = "last" if "last" in saved else None
        best: Checkpoint | None = "best" if "best" in saved else last
        earlier = ["earlier data"] * bool(dataset and dataset.on_pixels != run.dataset.on_pixels)
        if saved or run.diverged or run.id in wanted:
            mark = "best" if best == "best" else "so far"
            choices.append(_choice(run.id, run, best, _marks(run, best, mark) + earlier, runs))
        settled = run.status == "finished" and saved.get("last", run.best).step == run.best.step
        is_another = last != best or not run.diverged
        if (last and is_another and not settled) or last_id in wanted:
            choices.append(_choice(last_id, run, last, _marks(run, last, "last") + earlier, runs))
    return choices


def _marks(run: Run, checkpoint: Checkpoint | None, usual: str) -> list[str]:
    """A checkpoint is never written from broken weights, so a diverged run's looks healthy."""
    if checkpoint is None or run.owner == CLASS:
        return []
    if run.diverged:
        return [f"step {run.checkpoints[checkpoint].step:,}, before it diverged"]
    return [usual if run.recipe else run.state]


def _worth_listing(runs: list[Run], wanted: Collection[str]) -> list[Run]:
    """Of a search's many runs, only the best one of its leader, once none of them trains."""
    searches: defaultdict[str, list[Run]] = defaultdict(list)
    for run in runs:
        searches[run.entry] += [run] * bool(run.search)
    ended = (runs for runs in searches.values() if runs and state_of(runs) not in ACTIVE)
    leaders = (combinations(members)[0] for members in ended)
    listed = {leader.best_run.id for leader in leaders if leader.validation}
    listed |= {model_id.partition("/")[0] for model_id in wanted}
    return [run for run in runs if not run.search or run.id in listed]


def newest(choices: list[Choice], count: int | None = None) -> list[Choice]:
    """What a page starts with where no model ships: the best checkpoints of the latest runs."""
    return [c for c in choices if c.run and c.checkpoint and c.id == c.run.id][:count]


def _choice(
    key: str, run: Run, checkpoint: Checkpoint | None, marks: list[str], among: list[Run]
) -> Choice:
    short_name = run_style(run, *marks, among=among).name
    return Choice(key, run.dataset, run_style(run, *marks), run, checkpoint, short_name)


@remembered
def _read(path: Path, modified: int, dataset: Dataset) -> Model:
    """`modified` is for the cache: a run in progress rewrites its checkpoints."""
    return read_checkpoint(path, dataset).model
