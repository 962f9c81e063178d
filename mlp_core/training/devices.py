"""Where training can run."""

import torch

from mlp_core.errors import LabError
from mlp_core.training.recipe import Device, Recipe

# Parameters × batch size. A smaller step is over on a CPU before a GPU has been told what to do.
# This is an estimate, which benchmarks/devices.py can check on a machine that has one.
GPU_GAINS_FROM = 20e6


def available_devices() -> list[Device]:
    """The devices on this machine, the preferred one first. That they work is not yet known."""
    present: dict[Device, bool] = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    return [device for device, there in present.items() if there]


def has_fast_bfloat16(device: str) -> bool:
    """Whether this is a CPU with bfloat16 instructions. Emulating them is slower than float32."""
    return device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def preferred_device(recipe: Recipe) -> Device:
    """The device that the recipe names or, for `auto`, the one that should be quickest."""
    if recipe.device == "auto":
        large = recipe.architecture.parameter_count * recipe.batch_size >= GPU_GAINS_FROM
        return available_devices()[0] if large and not recipe.architecture.uses_numpy else "cpu"
    if recipe.device not in available_devices():
        raise LabError(f"This machine has no {recipe.device.upper()} device. Choose auto or cpu.")
    return recipe.device
