"""Which runs of a search train side by side, as one batched product, and where."""

import math

import msgspec

from mlp_core.runs.queue import worker_count
from mlp_core.runs.run import Place, Run
from mlp_core.runs.store import ENTRY, Transaction
from mlp_core.training.devices import available_devices, preferred_device
from mlp_core.training.recipe import Device, Recipe

# Of a stack on a CPU and on a GPU: its runs, each of which holds a file open; their parameters;
# and their parameters × batch size. On a CPU a larger step gains nothing, and leaves cores idle.
MOST = {"cpu": (18, 6e6, 80e6), "gpu": (128, 50e6, 10e9)}
FEW_INPUTS = 100  # with more, a CPU is quickest where all runs of a stack share a seed's batches


def device_for(run: Run) -> Device:
    """A resumed run stays on its device, since another would round differently."""
    assert run.recipe is not None
    if run.device in available_devices():
        return run.device
    return preferred_device(run.recipe, run.search.size if run.search else 1)


def stack_of(tx: Transaction, run: Run, device: Device) -> list[Run]:
    """The run and the queued ones beside it. The first job to take them gives them their places."""
    if not (run.search and run.recipe):
        return [run]
    queued = f"owner = ? AND status = 'queued' AND id != ? AND {ENTRY} = ?"
    others = tx.select(queued, run.owner, run.id, run.entry)[::-1]
    if place := run.place:
        return [run, *(r for r in others if r.place and r.place.stack == place.stack)]
    wanted = _sort(run, device)
    alike = [run, *(r for r in others if not r.place and _sort(r, device) == wanted)]
    count, parameters, work = MOST["cpu" if device == "cpu" else "gpu"]
    size = run.recipe.architecture.parameter_count
    most = min(count, parameters // size, work // (size * run.recipe.batch_size))
    if device == "cpu":
        most = min(most, math.ceil(run.search.size / worker_count()))
    stacks = math.ceil(len(alike) / max(most, 1))
    chosen = alike[: math.ceil(len(alike) / stacks)]
    seeds = [each.recipe.seed for each in chosen if each.recipe]
    places = (Place(run.id, number, seeds) for number in range(len(chosen)))
    return [msgspec.structs.replace(r, place=p) for r, p in zip(chosen, places, strict=True)]


def recipes_of(runs: list[Run]) -> list[Recipe]:
    """One for each place. Where a run has ended or is gone, a stand-in keeps its place."""
    present = {run.place.number if run.place else 0: run.recipe for run in runs if run.recipe}
    some = next(iter(present.values()))
    seeds = runs[0].place.seeds if runs[0].place else [some.seed]
    return [present.get(n) or msgspec.structs.replace(some, seed=s) for n, s in enumerate(seeds)]


def _sort(run: Run, device: Device) -> tuple[object, ...]:
    assert run.recipe is not None
    shares_batches = device == "cpu" and run.dataset.in_size > FEW_INPUTS
    return run.recipe.shape, run.recipe.seed if shares_batches else None
