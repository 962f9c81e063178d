"""A driver can report a GPU that it cannot use, so a run gets one only after a trial step."""

import logging

from mlp_core.errors import LabError
from mlp_core.training.recipe import Device, Recipe
from mlp_core.training.trainer import Trainer

_proven: set[Device] = {"cpu"}


def working_device(device: Device, *recipes: Recipe) -> Device:
    """That device or, if it fails and the recipe leaves the choice open, the CPU."""
    try:
        if device not in _proven:
            Trainer(*recipes, device=device).advance(0)
            _proven.add(device)
    except Exception as error:  # each backend fails in its own way
        logging.getLogger(__name__).warning("A trial step on %s failed: %s", device, error)
        if recipes[0].device == "auto":
            return "cpu"
        raise LabError(
            f"The {device.upper()} device failed a trial step. Its driver may be too old, or its "
            "memory full. Choose auto or cpu."
        ) from error
    return device
