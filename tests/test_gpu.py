"""Each of these skips where its device is missing."""

import numpy as np
import pytest
import torch

from mlp_core import load_model
from mlp_core.data.datasets import BUILT_IN, load_split
from mlp_core.data.sources.shipped import MNIST
from mlp_core.experiments.search.plan import begin, make_plan
from mlp_core.runs.crew import train_search
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.stacks import recipes_of
from mlp_core.training.devices import available_devices
from mlp_core.training.presets import make_recipe
from mlp_core.training.trainer import Trainer
from tests.helpers import assert_same_weights, finish, start, symbols, take, tiny, trained

cuda_only = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")

RANDOM = {"augmentation": "full", "dropout": 0.2, "mixup": 0.3, "label_noise": 0.1}
RANDOM |= {"optimiser": "muon", "learning_rate": 0.01, "schedule": "one-cycle", "batch_size": 300}
RANDOM |= {"train_size": 3000, "weight_decay": 0.1, "bfloat16": True}


@pytest.fixture(params=["cuda", "mps"])
def device(request):
    if request.param not in available_devices():
        pytest.skip(f"needs a {request.param.upper()} device")
    return request.param


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "single-layer"},
        {"model": "bn-5"},
        {"model": "ioc-nn", "optimiser": "adamw", "learning_rate": 0.003},
        {"members": 3, "gate": True, "convex": True, "activation": "elu"},
        {"layernorm": True, "residual": True, "activation": "gelu", "members": 3, "depth": 2},
        {"optimiser": "muon", "learning_rate": 0.01, "whitening": 30, "loss": "squared"},
    ],
)
def test_a_gpu_takes_the_same_steps_as_the_cpu(device, settings):
    images = load_split(MNIST, "validation").inputs[:100]
    recipes = (tiny(epochs=1, device=each, **settings) for each in ("cpu", device))
    cpu, gpu = (trained(recipe).logits(images) for recipe in recipes)
    np.testing.assert_allclose(gpu, cpu, atol=0.02)


def test_a_whole_run_with_augmentation(device, workspace):
    run = finish(workspace, start(workspace, make_recipe(MNIST, "bn-5", device=device)))
    assert (run.status, run.message, run.device) == ("finished", "", device)
    assert run.best.test_accuracy > 0.98


@pytest.mark.parametrize("name", ["photo", "ink", "spiral", "wave-curve"])
def test_every_kind_of_input_and_every_task_learns(device, workspace, name):
    dataset = BUILT_IN.get(name) or OwnData(workspace).add(name, symbols(each=40, kind=name))
    changes = {"augmentation": "light", "balance": dataset.task == "classify"}
    run = finish(workspace, start(workspace, make_recipe(dataset, device=device, **changes)))
    assert (run.status, run.message, run.device) == ("finished", "", device)
    assert run.best.test_score > 0.8 > run.baseline()


def test_a_resumed_run_stays_on_its_gpu_and_ends_as_an_unbroken_one(device, workspace):
    recipe = tiny(device=device, **RANDOM)
    run = start(workspace, recipe)
    job = take(workspace, run)
    for _ in range(5):
        job.advance(0)
    workspace.pause(run.id)
    assert not job.advance()
    assert finish(workspace, run).device == device
    assert_same_weights(load_model(f"{run.id}/last"), trained(recipe))


def test_workers_train_a_search_side_by_side(device, workspace):
    plan = make_plan(tiny(device=device, **RANDOM), {"learning_rate": [0.003, 0.01]}, seeds=3)
    *_, runs = train_search(workspace, begin(workspace, plan)[0].entry)
    assert {(run.status, run.device, run.place.stack) for run in runs} == {
        ("finished", device, runs[0].id)
    }
    again = Trainer(*recipes_of(runs[4:5]))
    while not again.finished:
        again.take_step()
    assert_same_weights(load_model(f"{runs[4].id}/last"), again.model(4))


def test_all_runs_share_one_copy_of_the_examples(device):
    first, second = (Trainer(tiny(device=device, seed=seed)).examples for seed in (0, 1))
    assert first.train is second.train


@cuda_only
def test_steps_never_wait_for_cuda():
    trainer = Trainer(make_recipe(MNIST, "bn-5", device="cuda"))
    trainer.take_step()  # sends the augmentation's constants
    torch.cuda.set_sync_debug_mode("error")
    try:
        while trainer.step < 2 * trainer.recipe.steps_per_epoch:
            outputs, _ = trainer.take_step()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert outputs.is_cuda
