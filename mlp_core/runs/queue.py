"""Whose turn it is, and how much each visitor may use."""

from collections import Counter, defaultdict

from mlp_core.data.shelf import megabytes_by_owner
from mlp_core.errors import LabError
from mlp_core.runs.run import LOCAL, Run
from mlp_core.runs.store import Store, Transaction
from mlp_core.training.optimisers import OPTIMISERS
from mlp_core.training.recipe import Recipe

SLOTS = 4  # runs that share the worker at one time
QUEUE_LIMIT = 128  # runs queued or running, for everybody together
ACTIVE_LIMIT = 4  # runs queued or running, for one visitor
STORED_LIMIT = 40  # runs and uploads, for one visitor
DISK_LIMIT_MB = 250  # for one visitor
CLASS_DISK_LIMIT_MB = 10_000  # for all visitors together
TIME_LIMIT_SECONDS = 180  # of training, for one run of a visitor

_IS_ACTIVE = "status IN ('queued', 'running')"


def waiting_line(store: Store) -> list[Run]:
    """The queued runs in the order they will start: everyone's first before anyone's second."""
    runs = sorted(
        store.select(_IS_ACTIVE),
        key=lambda run: (run.status == "queued", run.queued_at, run.number),
    )
    earlier: Counter[str] = Counter()
    turn = {}
    for run in runs:
        turn[run.id] = earlier[run.owner]
        earlier[run.owner] += 1
    return sorted((run for run in runs if run.status == "queued"), key=lambda run: turn[run.id])


def check_room_in_queue(tx: Transaction, owner: str, count: int) -> None:
    active = tx.select(_IS_ACTIVE)
    if len(active) + count > QUEUE_LIMIT:
        raise LabError(f"The queue is full ({QUEUE_LIMIT} runs). Try again in a minute.")
    if owner != LOCAL and sum(run.owner == owner for run in active) + count > ACTIVE_LIMIT:
        raise LabError(
            f"You can have {ACTIVE_LIMIT} runs queued or running at a time. "
            "Wait for one to end, or stop it."
        )


def check_room_on_disk(tx: Transaction, owner: str, new: list[Run], data_mb: float = 0) -> None:
    """For new runs, or for so much more data."""
    if owner == LOCAL:
        return
    used = defaultdict(float, megabytes_by_owner() | {LOCAL: 0.0})
    used[owner] += data_mb
    runs = tx.select("owner != ?", LOCAL) + new
    if sum(run.owner == owner for run in runs) > STORED_LIMIT:
        raise LabError(f"You can keep {STORED_LIMIT} runs. Delete some on the Runs page.")
    if used[owner] + sum(run.megabytes for run in runs if run.owner == owner) > DISK_LIMIT_MB:
        raise LabError(f"You can use {DISK_LIMIT_MB} MB of disk. Delete runs or data sets.")
    if sum(used.values()) + sum(run.megabytes for run in runs) > CLASS_DISK_LIMIT_MB:
        raise LabError("The class has used all its disk space. Delete runs, or tell your teacher.")


def out_of_time(run: Run) -> bool:
    return run.owner != LOCAL and run.seconds >= TIME_LIMIT_SECONDS


def megabytes_needed(recipe: Recipe) -> float:
    """Two checkpoints with the optimiser's state, a loss for each step, and the live points."""
    number = 8 if recipe.architecture.uses_numpy else 4
    vectors = 2 * (1 + len(OPTIMISERS[recipe.optimiser].memory))
    return (
        vectors * number * recipe.architecture.parameter_count + 4 * recipe.total_steps
    ) / 2**20 + 2
