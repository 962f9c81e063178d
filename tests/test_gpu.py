"""Each of these skips where its device is missing."""

import numpy as np
import pytest
import torch

from mlp_core import load_model
from mlp_core.data.datasets import load_split
from mlp_core.data.sources.shipped import MNIST
from mlp_core.training.devices import available_devices
from mlp_core.training.presets import make_recipe
from mlp_core.training.trainer import Trainer
from tests.helpers import assert_same_weights, finish, start, take, tiny, trained


@pytest.fixture(params=["cuda", "mps"])
def device(request):
    if request.param not in available_devices():
        pytest.skip(f"needs a {request.param.upper()} device")
    return request.param


@pytest.mark.parametrize("model", ["single-layer", "bn-5", "ioc-nn"])
def test_a_gpu_takes_the_same_steps_as_the_cpu(device, model):
    images = load_split(MNIST, "validation").inputs[:100]
    cpu, gpu = (trained(tiny(model, epochs=1, device=d)).logits(images) for d in ("cpu", device))
    np.testing.assert_allclose(gpu, cpu, atol=0.02)


def test_a_whole_run_with_augmentation(device, workspace):
    run = finish(workspace, start(workspace, make_recipe(MNIST, "bn-5", device=device)))
    assert (run.status, run.message, run.device) == ("finished", "", device)
    assert run.best.test_accuracy > 0.98


def test_auto_takes_the_gpu_for_a_large_network_and_a_resumed_run_stays_on_it(device, workspace):
    recipe = tiny(device="auto", width=512, batch_size=160, optimiser="adamw", learning_rate=0.001)
    run = start(workspace, recipe)
    job = take(workspace, run)
    job.advance(0)
    workspace.pause(run.id)
    assert not job.advance()
    assert finish(workspace, run).device == device
    assert_same_weights(load_model(f"{run.id}/last"), trained(recipe))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_steps_within_an_epoch_never_wait_for_cuda():
    trainer = Trainer(make_recipe(MNIST, "bn-5", device="cuda"))
    trainer.take_step()  # sends the augmentation's constants
    torch.cuda.set_sync_debug_mode("error")
    try:
        while trainer.step < trainer.recipe.steps_per_epoch:
            logits, _ = trainer.take_step()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert logits.is_cuda
