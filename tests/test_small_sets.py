"""The presets for pictures suit any size of data set, and leave the shipped ones alone."""

import msgspec
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mlp_core.data.sources.images.forms import describe
from mlp_core.data.sources.shipped import CIFAR10, MNIST
from mlp_core.models.architecture import NETWORKS
from mlp_core.training import presets
from mlp_core.training.presets import PRESETS, make_recipe

FORMS = st.sampled_from(["writing", "grey", "photo"])
SIZES = st.integers(2, 300) | st.integers(2, 100_000)


def sized(form, size, classes=2):
    held_out = max(1, size // 5)
    dataset = describe(form, [str(label) for label in range(classes)])
    return msgspec.structs.replace(dataset, sizes=(size, held_out, held_out))


@given(FORMS, SIZES, st.integers(2, 100))
@example("writing", 2, 2)
@example("photo", 19_999, 100)
@example("photo", 100_000, 100)
def test_every_preset_is_valid_and_takes_enough_steps(form, size, classes):
    for model in NETWORKS:
        for preset in PRESETS:
            recipe = make_recipe(sized(form, size, classes), model, preset)
            assert recipe.problems() == []
            assert 15 <= recipe.total_steps <= 100_000


def test_grey_pictures_are_warped_less_than_writing():
    recipes = [make_recipe(sized(form, 500), "bn-5") for form in ("writing", "grey")]
    assert [recipe.augmentation for recipe in recipes] == ["full", "light"]


@pytest.mark.parametrize("dataset", [MNIST, CIFAR10], ids=lambda d: d.name)
def test_the_shipped_data_sets_are_not_small(dataset, monkeypatch):
    def recipes():
        return [make_recipe(dataset, model, preset) for model in NETWORKS for preset in PRESETS]

    usual = recipes()
    monkeypatch.setattr(presets, "_for_a_small_set", lambda *_: {})
    assert recipes() == usual
