"""Unfamiliar inputs: the verdict, the nearest examples and the notice."""

import msgspec
import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import cdist

from benchmarks.pen_data import answers, part_of
from mlp_core import load_model
from mlp_core.analysis import descriptors, familiarity
from mlp_core.analysis.familiarity import nearest_examples, neighbours_of, unfamiliar
from mlp_core.data.collection import FREE, Collection
from mlp_core.data.datasets import BUILT_IN, examples, load_split
from mlp_core.data.description import Column, Dataset
from mlp_core.data.kinds import points
from mlp_core.data.kinds.ink import prepare_drawing
from mlp_core.data.shelf import Shelf
from mlp_core.data.sources.shipped import CIFAR10, MNIST
from mlp_core.ui.predict.unfamiliar import notice
from tests.doodles import smiley
from tests.helpers import brief, symbols, trained
from tests.pictures import DIGITS

RENEW = "stale: run python -m tools.renew"


def shelved(collection, name="mine"):
    return Shelf("local").put(collection.described(name=name, title=name))


def table(rows, columns):
    description = Dataset(
        name="", title="", kind="table", shape=(1,), classes=("<no>", "yes"), columns=columns
    )
    labels = np.arange(len(rows)) % 2
    return shelved(Collection(description, np.array(rows, float), labels, labels * 0 + FREE))


@pytest.fixture
def people():
    """Weight follows height."""
    rng = np.random.default_rng(0)
    height = rng.normal(170, 10, 300)
    rows = np.c_[height, height - 100 + rng.normal(0, 2, 300), rng.integers(2, size=300)]
    return table(rows, (Column("height"), Column("<b>weight"), Column("hand", ("left", "right"))))


@pytest.mark.parametrize("dataset", [MNIST, CIFAR10], ids=lambda d: d.name)
def test_the_stored_neighbours_are_those_of_todays_data(dataset, request):
    if dataset == CIFAR10:
        request.getfixturevalue("cifar")
    stored, fresh = neighbours_of(dataset), familiarity.fit_neighbours(dataset)
    assert stored.known.shape == fresh.known.shape, RENEW
    rows = np.arange(0, len(stored.known), 37)  # axes can change sign, so distances are compared
    gaps = cdist(stored.known[rows], stored.known[rows]) - cdist(*[fresh.known[rows]] * 2)
    assert np.abs(gaps).mean(axis=1).max() < 0.02 * stored.limit, RENEW
    assert (stored.limit, stored.most_crossings) == pytest.approx(
        (fresh.limit, fresh.most_crossings), rel=0.01
    )
    shown = familiarity.known_examples(dataset, rows).inputs
    assert (
        np.linalg.norm(stored.places(shown) - stored.known[rows], axis=1).max() < stored.limit / 5
    )


def flagged(drawings):
    return np.mean([own[0].unfamiliar for own in answers([load_model("mnist/bn-5")], drawings)])


def test_capitals_are_flagged_and_other_writers_digits_are_not(drawings_file):
    letters = part_of(drawings_file.with_name("letters.jsonl.gz"))
    assert flagged(strokes for strokes, name in letters if name in "AEFHKMNPRVWX") >= 0.75
    assert flagged(strokes for strokes, _ in part_of(drawings_file)[::3]) <= 0.03


def test_smileys_are_flagged_and_test_digits_are_not():
    assert flagged(map(smiley, range(60))) > 0.95
    assert unfamiliar(MNIST, examples(MNIST).inputs[:5000]).mean() <= 0.03


def test_edges_agree_with_scipys_sobel():
    image = np.random.default_rng(0).random((1, 28, 28), np.float32)
    across, down = (ndimage.sobel(image[0], axis, mode="nearest") for axis in (1, 0))
    facing = np.arctan2(down, across) / (np.pi / 2)
    offsets = np.arange(28) - np.array([[7], [21]])
    bells = np.exp(-(offsets**2) / (2 * 7**2))
    shares = [np.maximum(0, 1 - np.abs((facing - d + 2) % 4 - 2)) for d in range(4)]
    expected = [bells @ (share * np.hypot(across, down)) @ bells.T for share in shares]
    np.testing.assert_allclose(
        descriptors.edges(image, 4, 2, 1 / 4)[0], np.ravel(expected), rtol=1e-4
    )


def test_the_quick_search_agrees_with_every_distance():
    neighbours, digits = neighbours_of(MNIST), examples(MNIST).inputs[:40]
    inputs = np.concatenate([digits, digits.mT])
    distances = cdist(neighbours.places(inputs), neighbours.known)
    expected = (distances.min(axis=1) > neighbours.limit) | (
        descriptors.crossings(inputs) > neighbours.most_crossings
    )
    assert 0 < expected.sum() < len(inputs)
    np.testing.assert_array_equal(neighbours.unfamiliar(inputs), expected)
    np.testing.assert_array_equal(neighbours.nearest(inputs[0], 4), distances[0].argsort()[:4])


def test_the_nearest_examples_look_like_the_input():
    for digit in (0, 4, 7):
        image = prepare_drawing(MNIST, [np.array(stroke, float) for stroke in DIGITS[digit]])
        assert nearest_examples(MNIST, image, 3).labels.tolist() == [digit] * 3
        assert notice(MNIST, image) == ""
    assert notice(MNIST, prepare_drawing(MNIST, smiley(1))).count("<img") == 4


def test_photos_are_judged_without_the_download_but_show_no_examples():
    assert unfamiliar(CIFAR10, examples(CIFAR10).inputs).sum() <= 1
    noise = np.random.default_rng(0).integers(256, size=(32, 32, 3))
    page = 255 - np.pad(examples(MNIST).inputs[0], 2)[..., None].repeat(3, axis=2)
    for picture in (noise, page):
        assert "unlike any image" in (html := notice(CIFAR10, picture))
        assert "<img" not in html


@pytest.mark.parametrize("each", [10, 60])
def test_a_small_set_of_ones_own_knows_its_symbols(each):
    inputs, labels = examples(MNIST).take(slice(2500))
    collection = symbols(classes=())
    for digit in (0, 1):
        collection = collection.with_examples(f"d{digit}", inputs[labels == digit][:each])
    dataset = shelved(collection)
    assert unfamiliar(dataset, inputs[labels < 2][-200:]).mean() < 0.15
    assert unfamiliar(dataset, inputs[np.isin(labels, (3, 4, 7))][:200]).mean() > 0.7


@pytest.mark.parametrize("kind", ["ink", "photo"])
@pytest.mark.parametrize("each", [1, 3])
def test_the_fewest_examples_and_a_blank_input_break_nothing(kind, each):
    dataset = shelved(symbols("ab", each, kind=kind))
    assert not unfamiliar(dataset, load_split(dataset, "train").inputs).any()
    assert notice(dataset, np.zeros(dataset.shape, np.uint8)).count("<img") == 2


def test_a_row_is_flagged_for_a_wild_value_or_an_unheard_of_pair(people):
    rows = np.array([[170, 70, 1, 0], [170, 700, 1, 0], [150, 90, 0, 1], [3e38, 70, 0, 1]], "f4")
    assert unfamiliar(people, rows).tolist() == [False, True, True, True]
    assert not unfamiliar(people, examples(people).inputs).any()
    html = notice(people, rows[1])
    assert html.index("&lt;b&gt;weight") < html.index("height") < html.index("<td>700</td>")
    assert "<b>weight" not in html and "<no>" not in html


def test_repeated_rows_do_not_make_every_new_one_unfamiliar():
    dataset = table([[n % 12, 5] for n in range(600)], (Column("month"), Column("always")))
    rows = np.array([[3.5, 5], [40, 5], [3, 50]])
    assert unfamiliar(dataset, rows).tolist() == [False, True, True]


def test_a_point_is_flagged_far_from_the_cloud():
    moons = BUILT_IN["moons"]
    assert not unfamiliar(moons, examples(moons).inputs).any()
    assert notice(moons, points.encode(moons, np.array([[-5.5, -5.5]]))[0]).count("<img") == 4


def test_without_the_examples_a_model_still_knows_a_wild_value(people):
    model, rows = trained(brief(people, "numpy-mlp")), np.array([[170, 70, 1, 0], [17, 70, 1, 0]])
    uploaded = msgspec.structs.replace(people, owner="")
    assert unfamiliar(uploaded, rows).tolist() == [False, False]
    assert unfamiliar(uploaded, rows, model).tolist() == [False, True]
    assert "<table" not in (html := notice(uploaded, rows[1], model)) and "unlike any row" in html


def test_a_damaged_data_set_passes_everything(home):
    dataset = shelved(symbols(seed=77))
    next(home.rglob("*.npz")).write_bytes(b"damaged")
    assert notice(dataset, np.zeros(dataset.shape, np.uint8)) == ""
