"""Data sets of points."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from mlp_core import LabError
from mlp_core.data.datasets import BUILT_IN, load_split
from mlp_core.data.description import PARTS, REACH
from mlp_core.data.sources.clouds import CURVES, MOST_CLASSES, SHAPES, dataset_of, parse_cloud
from mlp_core.exports import export_model
from mlp_core.models.files import from_bytes
from mlp_core.training.presets import make_recipe
from tests.helpers import trained


def points(**settings):
    return dataset_of(parse_cloud(settings))


def score(classifier, dataset):
    return classifier.fit(*load_split(dataset, "train")).score(*load_split(dataset, "validation"))


@pytest.mark.parametrize("shape", SHAPES)
def test_the_classes_are_apart_balanced_and_within_the_plane(shape):
    dataset = points(shape=shape, classes=MOST_CLASSES[shape], count=2000, noise=0.05)
    assert dataset.sizes == (1000, 500, 500)
    for part in PARTS:
        inputs, labels = load_split(dataset, part)
        assert np.abs(inputs).max() <= REACH
        assert np.ptp(np.bincount(labels)) <= 1
    assert score(KNeighborsClassifier(3), dataset) > 0.98


@pytest.mark.parametrize(("shape", "features"), [("xor", ["xy"]), ("circle", ["x2", "y2"])])
def test_the_right_feature_makes_a_shape_linear(shape, features):
    assert score(LogisticRegression(), points(shape=shape)) < 0.75
    assert score(LogisticRegression(), points(shape=shape, features=features)) > 0.97


def test_painted_points_travel_in_the_description():
    painted = [(i / 10, label - 0.5, label) for i in range(20) for label in (0, 1)]
    model = trained(make_recipe(points(shape="painted", painted=painted), "ioc-nn", epochs=1))
    back = from_bytes(export_model(model, "safetensors"))
    assert back.accuracy(*load_split(back.dataset, "test")) == 1


def test_a_shape_refuses_more_classes_than_it_has():
    with pytest.raises(LabError, match="at most 2"):
        points(shape="xor", classes=3)


def default_accuracy(shape, model):
    dataset = BUILT_IN[shape]
    return trained(make_recipe(dataset, model)).accuracy(*load_split(dataset, "test"))


@pytest.mark.parametrize(
    ("model", "shape", "least"),
    [("bn-5", "spiral", 0.97), ("numpy-mlp", "spiral", 0.95), ("ioc-nn", "moons", 0.97)],
)
def test_the_default_preset_solves_the_hardest_shape_within_reach(model, shape, least):
    assert default_accuracy(shape, model) > least


def test_the_default_single_layer_finds_as_good_a_line_as_logistic_regression():
    moons = BUILT_IN["moons"]
    best = LogisticRegression().fit(*load_split(moons, "train")).score(*load_split(moons, "test"))
    assert default_accuracy("moons", "single-layer") == pytest.approx(best, abs=0.015)


@pytest.mark.parametrize("shape", CURVES)
def test_a_curve_is_its_function_plus_the_noise_asked_for(shape):
    dataset = points(shape=shape, count=2000, noise=0.5)
    assert (dataset.task, dataset.shape, sum(dataset.sizes)) == ("regress", (1,), 2000)
    inputs, labels = load_split(dataset, "train")
    assert np.std(labels - CURVES[shape](inputs[:, 0])) == pytest.approx(0.5, rel=0.1)
    assert score(LinearRegression(), dataset) < 0.4 < 0.9 < score(KNeighborsRegressor(), dataset)
    with pytest.raises(LabError, match="x is its one input"):
        points(shape=shape, features=["xy"])
