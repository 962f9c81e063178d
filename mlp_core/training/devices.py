"""Where training runs."""

import torch

from mlp_core.errors import LabError
from mlp_core.training.recipe import Device, Recipe


def available_devices() -> list[Device]:
    """The devices on this machine, the preferred one first."""
    present: dict[Device, bool] = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    return [device for device, there in present.items() if there]


def has_fast_bfloat16(device: str) -> bool:
    """Whether this is a CPU with bfloat16 instructions. Emulating them is slower than float32."""
    return device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def choose_device(recipe: Recipe) -> Device:
    if recipe.device == "auto":
        return "cpu" if recipe.uses_numpy else available_devices()[0]
    if recipe.device not in available_devices():
        raise LabError(f"This machine has no {recipe.device.upper()} device. Choose auto or cpu.")
    return recipe.device
