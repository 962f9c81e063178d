"""The step that the Train page shows is the step that the run takes."""

import numpy as np
import pytest
import torch

from mlp_core.analysis.replay import replay
from mlp_core.data.datasets import BUILT_IN, load_split
from mlp_core.runs.checkpoints import read_checkpoint
from mlp_core.training.trainer import Trainer
from mlp_core.ui.train.last_step import step_pictures
from tests.helpers import finish, tiny

FIRST = "linear1.weight"
RECIPES = {
    "sgd": tiny(),
    "muon": tiny(optimiser="muon", augmentation="light", bfloat16=True, learning_rate=0.01),
    "adamw": tiny("ioc-nn", optimiser="adamw", dropout=0.3, l1=0.001, weight_decay=0.1),
    "points": tiny("numpy-mlp", BUILT_IN["xor"], optimiser="momentum", schedule="cosine"),
}


def paused(workspace, recipe):
    return workspace.start([("a run", recipe)], status="paused")[0]


def stepped(workspace, run, count=1):
    for _ in range(count):
        workspace.single_step(run.id)
    run = finish(workspace, run)
    return run, read_checkpoint(workspace.store.checkpoint_path(run.id, "last"), run.dataset)


@pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
def test_the_replayed_step_is_the_one_that_the_run_takes(workspace, recipe):
    run, earlier = stepped(workspace, paused(workspace, recipe), 3)
    workspace.set_learning_rate(run.id, 0.02)
    foreseen = replay(workspace.get(run.id), earlier, 4)
    run, before = stepped(workspace, run)
    run, after = stepped(workspace, run)
    for shown, first, second in (
        (foreseen, earlier, before),
        (replay(run, earlier, 5), before, after),
    ):
        old, new = first.model.weights[FIRST], second.model.weights[FIRST]
        np.testing.assert_array_equal(shown.weights, old)
        np.testing.assert_array_equal(shown.change, new - old)
        assert shown.change.any()
        assert shown.rate == workspace.store.history(run.id).points[shown.step - 6].learning_rate
    assert "Step 4 comes next" in step_pictures(recipe, foreseen, was_taken=False)


def test_the_gradient_is_that_of_the_batch_that_is_shown(workspace):
    recipe = tiny("numpy-mlp", optimiser="adamw", augmentation="light")
    run, saved = stepped(workspace, paused(workspace, recipe), 2)
    shown = replay(run, saved, 3)
    w = {
        name: torch.tensor(value, requires_grad=True) for name, value in saved.model.weights.items()
    }
    x = torch.tensor(saved.model.standardise(shown.batch.inputs))
    hidden = (x @ w[FIRST].T + w["linear1.bias"]).relu()
    logits = hidden @ w["linear2.weight"].T + w["linear2.bias"]
    torch.nn.functional.cross_entropy(logits, torch.tensor(shown.batch.labels)).backward()
    np.testing.assert_allclose(shown.gradient, w[FIRST].grad, atol=1e-6)


def test_the_first_step_needs_no_checkpoint_and_shows_real_training_images(workspace):
    recipe = tiny(threads=2)
    shown = replay(paused(workspace, recipe), None, 1)
    assert torch.get_num_threads() == 1  # as the server has it
    np.testing.assert_array_equal(shown.weights, Trainer(recipe).model().weights[FIRST])
    np.testing.assert_allclose(shown.change, -0.1 * shown.gradient, atol=1e-7)
    known = zip(*load_split(recipe.dataset, "train").take(slice(recipe.train_size)), strict=True)
    labels = {image.tobytes(): label for image, label in known}
    images = shown.batch.inputs.round().astype(np.uint8)
    assert [labels[image.tobytes()] for image in images] == shown.batch.labels.tolist()
