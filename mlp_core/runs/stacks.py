"""Which runs of a search train together, in one job."""

import math

from mlp_core.models.architecture import Architecture
from mlp_core.runs.queue import worker_count
from mlp_core.runs.run import Run
from mlp_core.runs.store import ENTRY, Transaction
from mlp_core.training.recipe import Recipe

MOST_RUNS, MOST_PARAMETERS = 18, 6_000_000

# These act after a batch has been prepared. Any other setting may change the batches.
AFTER_THE_BATCH = {
    *Architecture.__struct_fields__,
    *("init_scale", "optimiser", "learning_rate", "schedule", "weight_decay", "l1", "dropout"),
    *("label_smoothing", "init_beta", "mixup", "whitening"),
}


def stack_mates(tx: Transaction, run: Run) -> list[Run]:
    """The queued runs of its search that see the same batches, or a share of them."""
    if not (run.search and run.recipe):
        return []
    search = tx.select(f"owner = ? AND {ENTRY} = ?", run.owner, run.entry)[::-1]
    wanted = _batching(run.recipe)
    waiting = [other for other in search if other.status == "queued" and other.id != run.id]
    alike = [other for other in waiting if other.recipe and _batching(other.recipe) == wanted]
    largest = max(r.recipe.architecture.parameter_count for r in (run, *alike) if r.recipe)
    left = max(1 + len(waiting), min(len(search), MOST_RUNS))  # the workers split the last stack
    size = min(MOST_RUNS, MOST_PARAMETERS // largest, math.ceil(left / worker_count()))
    stacks = math.ceil((1 + len(alike)) / max(size, 1))
    return alike[stacks - 1 :: stacks]  # dealt out like cards, so that the stacks cost alike


def _batching(recipe: Recipe) -> list[object]:
    return [value for name, value in recipe.settings.items() if name not in AFTER_THE_BATCH]
