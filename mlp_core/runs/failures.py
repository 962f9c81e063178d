"""Why a run failed, in words for its owner."""

import logging
import re

import torch

from mlp_core.errors import LabError
from mlp_core.runs.store import storage_trouble

# PyTorch raises a plain RuntimeError on a CPU, and words it differently on each system.
_NO_MEMORY = re.compile("allocate memory|not enough memory|out of memory|bad.alloc")

log = logging.getLogger(__name__)


def explain(error: Exception) -> str:
    """What happened and what to try."""
    if isinstance(error, LabError):
        return str(error)
    if isinstance(error, MemoryError | torch.OutOfMemoryError) or _NO_MEMORY.search(str(error)):
        return "The run ran out of memory. Try smaller batches or a smaller network."
    if isinstance(error, OSError):
        return storage_trouble(error)
    log.error("Training failed", exc_info=error)
    return f"Training failed ({type(error).__name__}). Try the CPU, or report it with the log."
