"""The trainer, held against plain PyTorch loops."""

from itertools import product

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy

from mlp_core import LabError
from mlp_core.data.datasets import load_split
from mlp_core.data.kinds import photo
from mlp_core.data.kinds.ink.warp import warp_digits
from mlp_core.data.sources.shipped import CIFAR10, MNIST
from mlp_core.models.architecture import NETWORKS
from mlp_core.models.network import initial_weights
from mlp_core.training.batches import Batches, training_set
from mlp_core.training.optimisers import orthogonalise
from mlp_core.training.presets import PRESETS, make_recipe
from mlp_core.training.reports import Diverged
from mlp_core.training.trainer import Trainer
from tests.helpers import assert_same_weights, tiny, trained
from tests.oracle import TorchMLP


@pytest.mark.parametrize("model", ["bn-5", "numpy-mlp"])
@pytest.mark.parametrize("optimiser", ["sgd", "momentum", "adamw"])
def test_steps_match_a_plain_pytorch_loop(model, optimiser):
    decay = 0.1 * (optimiser == "adamw")
    recipe = tiny(model, optimiser=optimiser, learning_rate=0.01, weight_decay=decay, epochs=1)
    network = TorchMLP(
        recipe.architecture, initial_weights(recipe.architecture, recipe.seed)
    ).train()
    groups = [
        {"params": [p for p in network.parameters() if p.ndim == n], "weight_decay": d}
        for n, d in ((2, decay), (1, 0))
    ]
    if optimiser == "adamw":
        reference = torch.optim.AdamW(groups)
    else:
        reference = torch.optim.SGD(groups, momentum=0.9 * (optimiser == "momentum"))
    batches = Batches(recipe, "cpu")
    for step in range(recipe.total_steps):
        for group in reference.param_groups:
            group["lr"] = 0.01 if step < 7 else 0.001
        x, labels, _ = map(torch.as_tensor, batches[step])
        reference.zero_grad()
        cross_entropy(network(x.float()), labels).backward()
        reference.step()
    ours = trained(recipe).weights
    for name, value in network.state_dict().items():
        # Before BatchNorm a bias has no gradient, and Adam turns its rounding noise into steps.
        if not (
            recipe.architecture.batchnorm and decay and name.endswith(("bias", "running_mean"))
        ):
            np.testing.assert_allclose(ours[name], value, atol=3e-4, err_msg=name)


def test_a_stack_of_matrices_is_orthogonalised_like_each_on_its_own():
    stack = torch.randn(3, 8, 8, dtype=torch.float64) * torch.tensor([1, 10, 100])[:, None, None]
    np.testing.assert_allclose(orthogonalise(stack), [orthogonalise(m.numpy()) for m in stack])


@pytest.mark.parametrize("shape", [(20, 60), (60, 20)])
def test_orthogonalising_keeps_the_directions_and_evens_their_sizes(shape):
    u, _, vt = np.linalg.svd(np.random.default_rng(0).normal(size=shape), full_matrices=False)
    inner = u.T @ orthogonalise(u * np.geomspace(1, 0.1, 20) @ vt) @ vt.T
    np.testing.assert_allclose(inner, np.diag(np.diag(inner)), atol=1e-9)
    assert 0.6 < np.diag(inner).min() < np.diag(inner).max() < 1.3


@pytest.mark.parametrize("optimiser", ["sgd", "momentum", "adamw", "muon"])
@pytest.mark.parametrize(("model", "batchnorm"), [("ioc-nn", True), ("numpy-mlp", False)])
def test_the_constraint_holds_at_the_start_and_after_every_step(optimiser, model, batchnorm):
    settings = {"optimiser": optimiser, "batchnorm": batchnorm, "learning_rate": 0.3}
    trainer = Trainer(tiny(model, convex=True, depth=3, **settings))
    names = [f"linear{i}.weight" for i in (2, 3, 4)] + ["norm2.gamma", "norm3.gamma"] * batchnorm
    for _ in range(20):
        weights = trainer.model().weights
        assert all(weights[name].min() >= 0 for name in names)
        assert weights["linear1.weight"].min() < 0
        trainer.take_step()


@pytest.mark.parametrize("model", NETWORKS)
def test_every_network_learns(model):
    recipe = make_recipe(MNIST, model, "sprint", device="cpu")
    floor = {"single-layer": 0.85, "bn-5": 0.965}.get(model, 0.92)
    assert trained(recipe).accuracy(*load_split(MNIST, "validation")) > floor


def test_the_default_recipe_passes_98_percent():
    model = trained(make_recipe(MNIST, "bn-5", device="cpu"))
    assert model.accuracy(*load_split(MNIST, "test")) > 0.98


def test_reports_describe_the_steps_and_do_not_change_them():
    recipe = tiny(augmentation="full", optimiser="muon", learning_rate=0.01)
    trainer = Trainer(recipe)
    reports = list(trainer.run())
    assert_same_weights(trainer.model(), trained(recipe))
    assert sum(len(report.losses) for report in reports) == recipe.total_steps
    assert [r.point.step for r in reports if r.point.validation] == [10, 20]
    accuracy = trainer.model().accuracy(*load_split(MNIST, "validation"))
    assert reports[-1].point.validation.accuracy == pytest.approx(accuracy, abs=3e-4)


def test_the_first_report_matches_a_step_worked_out_with_autograd():
    recipe = tiny()
    network = TorchMLP(
        recipe.architecture, initial_weights(recipe.architecture, recipe.seed)
    ).train()
    x, labels, _ = Batches(recipe, "cpu")[0]
    loss = cross_entropy(network(x), labels)
    loss.backward()
    report, first = Trainer(recipe).advance(0)[0], network.linear1
    assert report.losses == pytest.approx([loss.item()], rel=1e-5)
    ratio = 0.1 * first.weight.grad.norm() / first.weight.detach().norm()
    assert report.probe.update_ratios[0] == pytest.approx(ratio.item(), rel=1e-3)
    sums = first(x).detach()[:, :4]
    assert report.probe.norms[0].batch_mean == pytest.approx(sums.mean(0).tolist(), rel=2e-3)
    assert report.probe.norms[0].batch_var == pytest.approx(sums.var(0).tolist(), rel=2e-3)


def test_an_epoch_shows_every_image_once_in_a_new_order():
    recipe = tiny()
    batches = Batches(recipe, "cpu")
    first, second = (torch.cat([batches[10 * e + i][0] for i in range(10)]) for e in (0, 1))
    expected = np.sort(training_set(recipe).inputs.sum(axis=(1, 2)) / 255)
    for epoch in (first, second):
        np.testing.assert_allclose(np.sort(epoch.sum(dim=1)), expected, rtol=1e-5)
    assert not torch.equal(first, second)


@pytest.mark.parametrize("share", [0, 0.4, 1])
def test_label_noise_redraws_its_share_and_leaves_the_data_alone(share):
    noisy = training_set(tiny(train_size=48_000, label_noise=share)).labels
    changed = (noisy != load_split(MNIST, "train").labels).mean()
    assert changed == pytest.approx(0.9 * share, abs=0.01)


def test_warping_with_no_strength_changes_nothing():
    images = torch.tensor(load_split(MNIST, "train").inputs[:8])
    same, warped = (warp_digits(images, s, torch.Generator().manual_seed(0)) for s in (0, 1))
    torch.testing.assert_close(same, images.float(), atol=0.01, rtol=0)
    assert (warped - images).abs().amax(dim=(1, 2)).min() > 10


def test_a_flipped_and_shifted_picture_is_a_window_on_the_original():
    picture = np.random.default_rng(0).integers(256, size=(32, 32, 3), dtype=np.uint8)
    padded = np.pad(picture, ((1, 1), (1, 1), (0, 0)), mode="edge")
    windows = {
        padded[:, ::flip][y : y + 32, x : x + 32].tobytes()
        for flip, y, x in product((1, -1), range(3), range(3))
    }
    copies = torch.tensor(np.stack([picture] * 400))
    made = photo.augment(CIFAR10, copies, False, torch.Generator().manual_seed(0))
    assert {image.numpy().tobytes() for image in made} == windows


@pytest.mark.parametrize(
    ("model", "settings", "cause"),
    [
        ("bn-5", {"batch_size": 1}, "batches of at least two"),
        ("ioc-nn", {"activation": "tanh"}, "tanh is not convex"),
        ("numpy-mlp", {"device": "cuda"}, "CPU only"),
        ("bn-5", {"batchnorm": True, "layernorm": True}, "the same job"),
        ("ioc-nn", {"layernorm": True}, "not convex"),
        ("bn-5", {"residual": True, "widths": "8-4"}, "of one width in a row"),
        ("bn-5", {"start_from": "mnist/bn-5"}, "none with this network"),
        ("bn-5", {"start_from": "../../secret"}, "none with this network"),
        ("bn-5", {"batch_size": 400}, "larger than the 320"),
        ("bn-5", {"width": 10**6}, "width"),
        ("bn-5", {"learning_rate": "nan"}, "learning_rate"),
        ("bn-5", {"epochs": 1000, "batch_size": 2, "train_size": 48_000}, "the limit is"),
    ],
)
def test_what_cannot_work_is_explained_before_the_start(model, settings, cause):
    with pytest.raises(LabError, match=cause):
        Trainer(tiny(model, **settings))


def test_every_preset_can_start():
    for dataset, model, preset in product((MNIST, CIFAR10), NETWORKS, PRESETS):
        assert make_recipe(dataset, model, preset).problems() == []


@pytest.mark.parametrize("model", ["bn-5", "numpy-mlp"])
def test_divergence_is_noticed(model):
    recipe = tiny(model, batchnorm=False, activation="none", depth=4, learning_rate=100)
    with pytest.raises(Diverged, match="learning rate"):
        list(Trainer(recipe).run())
