"""From a model ID to the model."""

import re
from pathlib import Path

from mlp_core.errors import LabError
from mlp_core.models.files import read_model
from mlp_core.models.model import Model
from mlp_core.models.shipped import SHIPPED, shipped_model
from mlp_core.runs.checkpoints import read_checkpoint
from mlp_core.runs.run import Checkpoint, Run
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace

_RUN_ID = re.compile(r"([0-9a-f]{10})(/last)?")


def find_model(model_id: str) -> Model:
    """For the command line and for programs. The app never takes an ID for a file name."""
    if model_id in SHIPPED:
        return shipped_model(model_id)
    if match := _RUN_ID.fullmatch(model_id):
        store = Store()
        return run_model(store, Workspace(store).get(match[1]), "last" if match[2] else "best")
    if Path(model_id).suffix or Path(model_id).exists():
        return read_model(Path(model_id))
    raise LabError(
        f"There is no model {model_id!r}. Give a file, a run's id, or one of: {', '.join(SHIPPED)}."
    )


def run_model(store: Store, run: Run, which: Checkpoint = "best") -> Model:
    """A run's checkpoint. Until its first epoch ends, the last one is the best there is."""
    if not run.checkpoints:
        raise LabError("This run has no checkpoint yet.")
    which = which if which in run.checkpoints else next(iter(run.checkpoints))
    try:
        return read_checkpoint(store.checkpoint_path(run.id, which), run.dataset).model
    except OSError as error:
        raise LabError(f"The checkpoint cannot be read: {error.strerror}.") from error
