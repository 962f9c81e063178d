"""Where training can run, and how it uses a CPU."""

from functools import cache

import numpy as np
import torch
from threadpoolctl import ThreadpoolController

from mlp_core.errors import LabError
from mlp_core.training.recipe import Device, Recipe

# Parameters × batch size. A smaller step is over on a CPU before a GPU has been told what to do.
# This is an estimate, which benchmarks/devices.py can check on a machine that has one.
GPU_GAINS_FROM = 20e6
LARGEST_KEPT_BYTES = 31 * 2**20  # just under the limit of Linux's allocator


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


def use_threads(count: int) -> None:
    """Set PyTorch's threads, and hold NumPy to one: two pools would spin against each other."""
    if torch.get_num_threads() != count:
        torch.set_num_threads(count)
    _thread_pools().limit(limits=1)


def keep_freed_memory() -> None:
    """Linux's allocator keeps freed blocks for reuse, up to the size of the largest so far.

    Without this one it would hand each batch's memory back, and get new pages for the next.
    """
    np.empty(LARGEST_KEPT_BYTES, np.uint8)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController().select(internal_api="openblas")
