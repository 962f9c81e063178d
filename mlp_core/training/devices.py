"""Where training can run, and how it uses a CPU or a GPU."""

import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numpy as np
import torch
from threadpoolctl import ThreadpoolController

from mlp_core.errors import LabError
from mlp_core.training.estimate import usual_seconds
from mlp_core.training.recipe import Device, Recipe

# Parameters × batch size. A smaller step is over on a CPU before a GPU has been told what to do.
LEAST_GPU_STEP = 20e6
# Seconds on a usual core, from which `auto` takes a GPU. CUDA needs a moment to start. On MPS
# nothing has been measured, so it gets only long runs.
GAINS_FROM = {"cuda": 2.0, "mps": 60.0}
LARGEST_KEPT_BYTES = 31 * 2**20  # just under the limit of Linux's allocator

Result = TypeVar("Result")

_gpu_thread = ThreadPoolExecutor(1)


def available_devices() -> list[Device]:
    """The devices on this machine, the preferred one first. That they work is not yet known."""
    present: dict[Device, bool] = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    return [device for device, there in present.items() if there]


def has_fast_bfloat16(device: str) -> bool:
    """Whether it is a CPU with bfloat16 instructions. Emulating them is far slower."""
    return device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def preferred_device(recipe: Recipe, runs: int = 1) -> Device:
    """The device that the recipe names or, for `auto`, the quickest for so many runs like it."""
    if recipe.device != "auto":
        if recipe.device not in available_devices():
            raise LabError(f"{_why_missing(recipe.device)} Choose auto or cpu.")
        return recipe.device
    best, net = available_devices()[0], recipe.architecture
    is_small = net.parameter_count * recipe.batch_size < LEAST_GPU_STEP
    if best == "cpu" or net.uses_numpy or is_small:
        return "cpu"
    return best if runs * usual_seconds(recipe) >= GAINS_FROM[best] else "cpu"


def on_its_thread(device: Device, work: Callable[[], Result]) -> Result:
    """All of a process's work on a GPU goes through one thread: on MPS, two can kill it."""
    return work() if device == "cpu" else _gpu_thread.submit(work).result()


def send(array: np.ndarray, device: str) -> torch.Tensor:
    """A plain copy to CUDA would first wait for all the steps that are under way."""
    return torch.from_numpy(array).to(device, non_blocking=device == "cuda")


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


def _why_missing(device: Device) -> str:
    if device != "cuda" or not shutil.which("nvidia-smi"):  # which comes with NVIDIA's driver
        return f"This machine has no {device.upper()} device."
    if not torch.version.cuda:
        return "This PyTorch was built without CUDA: docs/install.md says how to swap it."
    return (
        f"This PyTorch needs an NVIDIA driver for CUDA {torch.version.cuda}, and found no GPU with "
        "one. The driver may be too old: nvidia-smi shows its CUDA version."
    )


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController().select(internal_api="openblas")
