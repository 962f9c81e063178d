"""How much each visitor may use. A search counts as one run."""

from collections import defaultdict

from mlp_core.data.shelf import megabytes_by_owner
from mlp_core.errors import LabError
from mlp_core.runs.queue import ONE_EACH
from mlp_core.runs.run import LOCAL, Run
from mlp_core.runs.store import Transaction
from mlp_core.training.optimisers import OPTIMISERS
from mlp_core.training.recipe import Recipe

QUEUE_LIMIT = 128  # runs, searches and lessons queued or running, for everybody together
ACTIVE_LIMIT = 4  # runs queued or running, for one visitor
STORED_LIMIT = 40  # runs and uploads, for one visitor
DISK_LIMIT_MB = 250  # for one visitor
CLASS_DISK_LIMIT_MB = 10_000  # for all visitors together
TIME_LIMIT_SECONDS = 180  # of training, for one run of a visitor
SEARCH_TIME_LIMIT_SECONDS = 900  # of training, for all the runs of a visitor's search
SEARCH_LIMIT, LOCAL_SEARCH_LIMIT = 100, 1000  # runs in one search


def check_room_in_queue(tx: Transaction, owner: str, count: int, search: str = "") -> None:
    """For so many more runs, or for the search with that id."""
    others = {run.entry: run for run in tx.select(ONE_EACH) if run.entry != search}.values()
    if len({run.group.id if run.group else run.id for run in others}) >= QUEUE_LIMIT:
        raise LabError("The queue is full. Try again in a minute.")
    mine = [run for run in others if run.owner == owner != LOCAL]
    if search and any(run.search for run in mine):
        raise LabError("You can have one search going at a time. Wait for it to end, or stop it.")
    if owner != LOCAL and len(mine) + count > ACTIVE_LIMIT:
        raise LabError(
            f"You can have {ACTIVE_LIMIT} runs queued or running at a time. "
            "Wait for one to end, or stop it."
        )


def check_room_on_disk(tx: Transaction, owner: str, new: list[Run], data_mb: float = 0) -> None:
    """For new runs, or for so much more data."""
    if owner == LOCAL:
        return
    mine = tx.select("owner = ?", owner) + new
    if len({run.entry for run in mine}) > STORED_LIMIT:
        raise LabError(f"You can keep {STORED_LIMIT} runs. Delete some on the Runs page.")
    used = defaultdict(float, megabytes_by_owner() | {LOCAL: 0.0})
    used[owner] += data_mb + sum(run.megabytes for run in new)
    for someone, megabytes in tx.megabytes_by_owner().items():
        used[someone] += megabytes * (someone != LOCAL)
    if used[owner] > DISK_LIMIT_MB:
        raise LabError(
            f"You can use {DISK_LIMIT_MB} MB of disk, and this would make it {used[owner]:,.0f}. "
            "Delete runs or data sets, or ask for less."
        )
    if sum(used.values()) > CLASS_DISK_LIMIT_MB:
        raise LabError("The class has used all its disk space. Delete runs, or tell your teacher.")


def out_of_time(tx: Transaction, run: Run) -> str:
    """Why a visitor's run may train no longer. Empty if it may."""
    if run.owner == LOCAL:
        return ""
    if run.seconds >= TIME_LIMIT_SECONDS:
        return f"This run has used its {TIME_LIMIT_SECONDS} s of training time."
    if run.search and tx.seconds_of(run) >= SEARCH_TIME_LIMIT_SECONDS:
        return f"This search has used its {SEARCH_TIME_LIMIT_SECONDS} s of training time."
    return ""


def megabytes_needed(recipe: Recipe, in_search: bool = False) -> float:
    """Two checkpoints with the optimiser's state, a loss for each step, and the live points.

    A finished run drops that state, and of a search's runs few are unfinished at a time.
    """
    vectors = 2 * (1 + len(OPTIMISERS[recipe.optimiser].memory) * (not in_search))
    weights = recipe.architecture.dtype.itemsize * recipe.architecture.parameter_count
    return (vectors * weights + 4 * recipe.total_steps) / 2**20 + (0.2 if in_search else 2)
