"""A misread drawing: how it is kept, and that training learns it."""

import numpy as np
import pytest

from mlp_core import load_model
from mlp_core.data.datasets import load_split
from mlp_core.data.kinds.ink import prepare_drawing
from mlp_core.data.shelf import Shelf
from mlp_core.data.sources.corrections import corrected, starter
from mlp_core.data.sources.shipped import MNIST
from mlp_core.training.presets import make_recipe
from tests.helpers import trained
from tests.pictures import DIGITS

CROSS = [[(60, 40), (220, 240)], [(220, 40), (60, 240)]]
ODD, SEVEN = (prepare_drawing(MNIST, [np.array(s, float) for s in d]) for d in (CROSS, DIGITS[7]))


def shelved(collection, name="my MNIST"):
    return Shelf("local").put(collection.described(name=name, title=name))


def test_a_later_correction_replaces_the_earlier_one_and_the_whole_drawing():
    plain = starter(MNIST)
    twice = corrected(corrected(plain, "9", ODD, ODD), "4", ODD, ODD)
    assert twice.labels[len(plain.labels) :].tolist() == [4]
    part = corrected(twice, "7", SEVEN, whole=ODD)
    np.testing.assert_array_equal(part.stored[len(plain.labels) :], [SEVEN])


@pytest.mark.parametrize("part", ["validation", "test"])
def test_the_copy_holds_out_only_what_the_shipped_network_did(part):
    own, theirs = (load_split(each, part).inputs for each in (shelved(starter(MNIST)), MNIST))
    assert len(own) == 500
    assert set(map(bytes, own)) <= set(map(bytes, theirs))


def test_the_default_recipe_learns_a_correction_and_loses_little():
    shipped, unseen = load_model("mnist/bn-5"), load_split(MNIST, "test").take(slice(5000, None))
    model = trained(make_recipe(shelved(corrected(starter(MNIST), "3", ODD, ODD)), device="cpu"))
    assert [each.logits(ODD[None]).argmax() == 3 for each in (shipped, model)] == [False, True]
    assert model.score(*unseen).accuracy > shipped.score(*unseen).accuracy - 0.004


def test_another_network_or_other_classes_start_from_random_weights():
    dataset = shelved(starter(MNIST))
    assert make_recipe(dataset, epochs=3).start_from == "mnist/bn-5"
    for recipe in (
        make_recipe(dataset, width=64),
        make_recipe(dataset, "ioc-nn"),
        make_recipe(dataset, start_from=""),
        make_recipe(shelved(starter(MNIST).without_class("3"))),
        make_recipe(shelved(starter(MNIST), "digits")),
    ):
        assert (recipe.start_from, recipe.problems()) == ("", [])
        assert recipe.epochs > 1
