"""From lists of values to the runs that try every combination of them."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence, Sized
from itertools import product
from typing import Any, NamedTuple

from mlp_core.data.folds import FOLDS, suits_folds
from mlp_core.errors import LabError
from mlp_core.runs import limits, queue
from mlp_core.runs.run import LOCAL, Group, Run
from mlp_core.runs.workspace import Workspace, new_id
from mlp_core.setting import as_text
from mlp_core.training.estimate import Estimate, estimate
from mlp_core.training.presets import NEW_WEIGHTS
from mlp_core.training.recipe import SETTINGS, Recipe

Settings = dict[str, Any]

MAX_SEEDS = 20
FIXED = (
    "seed",
    "fold",
    "device",
    "threads",
)  # where and how often to train, and not what
STACKED = 0.6  # of the time that a run takes alone, since a stack prepares each batch only once
RUN_SECONDS = 0.05  # to set a run up, and to store it


class Plan(NamedTuple):
    basis: Recipe  # for all that is not varied. Seeds count up from its seed
    varied: dict[str, list[Any]]
    seeds: int
    folds: int = 1

    def runs(self) -> list[tuple[str, Recipe]]:
        """Seed by seed, so that every combination has a first result early. None is impossible."""
        named = [(describe(each), self.basis.changed(each)) for each in grid(self.varied)]
        # The small ones come last, so that all cores end at about the same time.
        named.sort(key=lambda each: -each[1].architecture.parameter_count)
        seeds = range(self.basis.seed, self.basis.seed + self.seeds)
        possible = [(name, recipe) for name, recipe in named if not recipe.problems()]
        return [
            (
                f"{recipe.architecture.name} {name} seed={seed}" + f" fold={fold}" * (fold > 1),
                recipe.changed({"seed": seed, "fold": fold}),
            )
            for seed, fold in product(seeds, range(1, self.folds + 1))
            for name, recipe in possible
        ]

    def estimate(self) -> Estimate:
        """With all of this machine's workers on it. The memory is that of the largest run."""
        each = [estimate(recipe) for _, recipe in self.runs()]
        workers = min(queue.worker_count(), len(each))
        seconds = sum(STACKED * one.seconds + RUN_SECONDS for one in each) / workers
        return Estimate(seconds, max(one.megabytes for one in each))


def make_plan(
    basis: Recipe, lists: Mapping[str, Sequence[object]], seeds: int = 1, owner: str = LOCAL
) -> Plan:
    """Values may be text. A combination that cannot be trained is left out, and marked later."""
    if not lists:
        raise LabError("A search needs a setting to vary.")
    if not 1 <= seeds <= MAX_SEEDS:
        raise LabError(f"A search takes 1 to {MAX_SEEDS} seeds.")
    limit = limits.LOCAL_SEARCH_LIMIT if owner == LOCAL else limits.SEARCH_LIMIT
    for name, given in lists.items():
        if isinstance(given, str) or not isinstance(given, Sized) or not len(given):
            raise LabError(f"List at least one value for `{name}`.")
    if (count := seeds * math.prod(len(set(values)) for values in lists.values())) > limit:
        raise LabError(f"That is {count:,} runs, and a search may have {limit:,}. List fewer.")
    if (basis.architecture.widths or "widths" in lists) and lists.keys() & {"depth", "width"}:
        raise LabError("`widths` stands in place of `depth` and `width`. Use one or the other.")
    if lists.keys() & NEW_WEIGHTS - {"start_from"}:  # trained weights fit one network alone
        basis = basis.changed({"start_from": ""})
    if basis.fold > 1:
        raise LabError("A search chooses its own folds. Leave out `fold`.")
    folds = FOLDS if FOLDS * count <= limit and suits_folds(basis.dataset) else 1
    plan = Plan(basis, {name: _values(basis, name, lists[name]) for name in lists}, seeds, folds)
    if not plan.runs():
        first = basis.changed(next(grid(plan.varied)))
        raise LabError(f"None of the combinations can be trained. {first.problems()[0]}")
    return plan


def begin(workspace: Workspace, plan: Plan) -> list[Run]:
    runs = plan.runs()
    over = ", ".join(SETTINGS[name].label.lower() for name in plan.varied)
    names = {recipe.architecture.name for _, recipe in runs}
    title = f"{names.pop() if len(names) == 1 else 'MLP'} search over {over}"
    _, varied, seeds, folds = plan
    group = Group(id=new_id(), kind="search", title=title, varied=varied, seeds=seeds, folds=folds)
    return workspace.start(runs, group)


def split_list(text: str) -> list[str]:
    """Commas or spaces part the values. With semicolons between them, a comma is a decimal one."""
    return re.findall(r"[^\s;,]+", text.replace(",", ".") if ";" in text else text)


def grid(varied: Mapping[str, Sequence[Any]]) -> Iterator[Settings]:
    return (dict(zip(varied, values, strict=True)) for values in product(*varied.values()))


def describe(settings: Settings) -> str:
    return " ".join(f"{name}={as_text(value)}" for name, value in settings.items())


def _values(basis: Recipe, name: str, given: Sequence[object]) -> list[Any]:
    """Checked, typed, each once, and numbers in rising order."""
    if name == "seed":
        raise LabError("The seed is not varied like a setting. Give the number of seeds.")
    if name in (*FIXED, "model", "dataset"):
        raise LabError(f"A search cannot vary `{name}`. Start one search for each.")
    values = list(dict.fromkeys(basis.changed({name: value}).settings[name] for value in given))
    return sorted(values) if SETTINGS[name].span else values
