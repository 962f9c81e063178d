"""Models as programs use them."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import psutil
import pytest
import torch

from mlp_core import LabError, load_model
from mlp_core.analysis.perturb import relight
from mlp_core.data.datasets import examples
from mlp_core.data.sources.shipped import CIFAR10, MNIST
from mlp_core.models.convex import make_non_negative
from mlp_core.models.model import ROWS_AT_ONCE
from mlp_core.training.presets import make_recipe
from tests.oracle import TorchMLP


@pytest.mark.parametrize(
    ("dataset", "model", "count"),
    [
        (MNIST, "single-layer", 7_850),
        (MNIST, "bn-5", 120_910),
        (MNIST, "ioc-nn", 50_890),
        (MNIST, "numpy-mlp", 50_890),
        (CIFAR10, "single-layer", 30_730),
        (CIFAR10, "bn-5", 349_710),
        (CIFAR10, "ioc-nn", 197_322),
        (CIFAR10, "numpy-mlp", 197_322),
    ],
)
def test_parameter_counts(dataset, model, count):
    shipped = load_model(f"{dataset.name}/{model}")
    network = TorchMLP(shipped.architecture, shipped.weights)
    assert shipped.architecture == make_recipe(dataset, model).architecture
    assert shipped.architecture.parameter_count == count
    assert sum(p.numel() for p in network.parameters()) == count


@pytest.mark.parametrize("array", [np.array, torch.tensor])
@pytest.mark.parametrize(
    ("constraint", "moved"),
    [("exp", [math.exp(-7), math.exp(-5.001)]), ("clip", [0, 0]), ("abs", [2, 1e-3])],
)
def test_the_constraint_moves_negative_weights_only(array, constraint, moved):
    w = array([-2.0, -1e-3, 0.0, 0.5, 200.0])
    make_non_negative(w, constraint)
    assert w.tolist() == pytest.approx([*moved, 0, 0.5, 200])


def test_a_visitors_thread_keeps_to_the_thread_limit():
    model, process = load_model("mnist/bn-5"), psutil.Process()

    def helpers_started():
        before = {thread.id for thread in process.threads()}
        model.logits(np.zeros((1, 28, 28)))
        return {thread.id for thread in process.threads()} - before

    model.logits(np.zeros((1, 28, 28)))  # builds the network here, as a server has long since
    with ThreadPoolExecutor(1) as visitor:
        assert visitor.submit(helpers_started).result() == set()


def test_single_layer_is_never_surer_than_its_ceiling():
    images = np.random.default_rng(0).integers(256, size=(200, 28, 28))
    assert load_model("mnist/single-layer").predict_proba(images).max() <= 0.451


@pytest.mark.parametrize("model_id", ["mnist/bn-5", "cifar10/numpy-mlp"])
def test_logits_takes_any_number_type_and_any_count(model_id):
    model = load_model(model_id)
    images = np.random.default_rng(0).integers(256, size=(3, *model.dataset.shape))
    logits, floats = model.logits(images), images.astype(np.float32)
    assert logits.shape == (3, 10)
    for same in (images.astype(np.uint8), floats, np.asfortranarray(images, float)):
        np.testing.assert_allclose(model.logits(same), logits, atol=1e-5)
    np.testing.assert_array_equal(floats, images)
    np.testing.assert_allclose(model.logits(images[::-1][2:]), logits[:1], atol=1e-4)
    assert model.logits(images[:0]).shape == (0, 10)


@pytest.mark.parametrize(
    "images", [np.zeros((28, 28)), np.zeros((1, 32, 32, 3)), np.full((1, 28, 28), np.nan)]
)
def test_logits_refuses_what_is_not_a_stack_of_its_images(images):
    with pytest.raises(LabError, match=r"shaped|finite"):
        load_model("mnist/bn-5").logits(images)


@pytest.mark.parametrize("dataset", [MNIST, CIFAR10], ids=lambda d: d.name)
@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize(
    ("rescale", "advice"),
    [
        (lambda x: x / 255, "Multiply"),
        (lambda x: (x > 127).astype(np.uint8), "Multiply"),
        (lambda x: x / 127.5 - 1, "standardise"),
        (lambda x: (x - x.mean()) / x.std(), "standardise"),
        (lambda x: x - x.mean(), "standardise"),
        (lambda x: x.astype(np.uint16) * 257, "16 bits"),
    ],
)
def test_pixels_on_another_scale_are_refused(rescale, advice, count, dataset):
    model, (images, labels) = (
        load_model(f"{dataset.name}/bn-5"),
        examples(dataset).take(slice(count)),
    )
    for ask in (model.logits, model.predict_proba, lambda x: model.accuracy(x, labels)):
        with pytest.raises(LabError, match=f"0 to 255.*{advice}"):
            ask(rescale(images))


def test_dim_noisy_and_blank_pixels_are_on_the_right_scale():
    model, images = load_model("mnist/bn-5"), examples(MNIST).inputs[:20]
    noisy = images + np.random.default_rng(0).normal(0, 30, images.shape)
    dark_last_piece = np.concatenate([images[:1].repeat(ROWS_AT_ONCE, 0), images[:1] / 255])
    for pixels in (0 * images, images / 50, noisy, dark_last_piece):
        np.testing.assert_array_equal(model.logits(pixels), model.unchecked_logits(pixels))


def test_an_analysis_may_dim_a_picture_to_nearly_black():
    model = load_model("cifar10/numpy-mlp")
    dimmed = relight(np.full((1, 32, 32, 3), 121), brightness=-120, contrast=1, invert=False)
    x = (1 / 255 - model.input_mean.astype(float)) / model.input_std
    w = model.weights
    hidden = np.maximum(w["linear1.weight"] @ x + w["linear1.bias"], 0)
    expected = w["linear2.weight"] @ hidden + w["linear2.bias"]
    np.testing.assert_allclose(model.unchecked_logits(dimmed)[0], expected, atol=1e-6)


def test_large_scores_under_tanh_do_not_tie():
    model = load_model("mnist/single-layer")
    weights = {
        "linear1.weight": np.zeros((10, 784), "f4"),
        "linear1.bias": np.arange(6, 16, dtype="f4"),
    }
    assert replace(model, weights=weights).logits(np.zeros((1, 28, 28))).argmax() == 9
