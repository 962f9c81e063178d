"""Milliseconds a step on each device, by the size of the step: where a GPU starts to gain.

`auto` takes a GPU from training/devices.py's GPU_GAINS_FROM on.
"""

import time

import torch

from mlp_core.data.sources.shipped import MNIST
from mlp_core.training.devices import available_devices
from mlp_core.training.presets import make_recipe
from mlp_core.training.recipe import Recipe
from mlp_core.training.trainer import Trainer

WARM_UP_STEPS, SECONDS = 10, 1.5
RECIPES = {
    "single-layer, original": ("single-layer", "original", {}),
    "bn-5, original": ("bn-5", "original", {}),
    "single-layer, default": ("single-layer", "default", {}),
    "ioc-nn, default": ("ioc-nn", "default", {}),
    "bn-5, original, batches of 128": ("bn-5", "original", {"batch_size": 128}),
    "bn-5, original, batches of 256": ("bn-5", "original", {"batch_size": 256}),
    "bn-5, original, 512 wide": ("bn-5", "original", {"width": 512}),
    "bn-5, default": ("bn-5", "default", {}),
    "bn-5, sprint": ("bn-5", "sprint", {}),
    "bn-5, default, 256 wide": ("bn-5", "default", {"width": 256}),
    "bn-5, default, 512 wide": ("bn-5", "default", {"width": 512}),
}


def milliseconds_a_step(recipe: Recipe) -> float:
    trainer = Trainer(recipe)
    for _ in range(WARM_UP_STEPS):
        trainer.take_step()
    synchronise = torch.get_device_module(recipe.device).synchronize
    synchronise()
    started = time.perf_counter()
    while time.perf_counter() - started < SECONDS:
        trainer.take_step()
    synchronise()
    return 1000 * (time.perf_counter() - started) / (trainer.step - WARM_UP_STEPS)


if __name__ == "__main__":
    for title, (model, preset, changes) in RECIPES.items():
        times = []
        for device in available_devices():
            recipe = make_recipe(MNIST, model, preset, epochs=100, device=device, **changes)  # type: ignore[arg-type]
            times.append(f"{device} {milliseconds_a_step(recipe):6.2f} ms")
        work = recipe.architecture.parameter_count * recipe.batch_size / 1e6
        print(f"{title:32} {work:5.1f} M parameters × images  {'  '.join(times)}", flush=True)
