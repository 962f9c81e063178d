"""Settings in the Train page's URL."""

from hypothesis import given
from hypothesis import strategies as st

from mlp_core.data.sources.shipped import MNIST
from mlp_core.training.recipe import SETTINGS
from mlp_core.ui.train.links import link_to, recipe_from_link
from mlp_core.ui.train.search_form import with_decimal_points
from tests.helpers import tiny

values = st.text() | st.sampled_from(["nan", "inf", "-1", "1e999", "3", "0.5", "true", "relu"])


@given(st.dictionaries(st.sampled_from([*SETTINGS, "dataset", "model", "preset", "x"]), values))
def test_any_link_gives_a_recipe_and_that_recipes_link_gives_it_back(query):
    recipe, preset, ignored = recipe_from_link(MNIST, query)
    assert set(ignored) <= set(query)
    assert recipe_from_link(MNIST, link_to(recipe, preset)) == (recipe, preset, [])


def test_a_bad_value_is_named_and_the_rest_is_kept():
    recipe, _, ignored = recipe_from_link(MNIST, {"depth": "3", "width": "<b>", "model": "gpt"})
    assert (recipe.architecture.depth, recipe.architecture.width, ignored) == (
        3,
        100,
        ["model", "width"],
    )


def test_a_run_is_repeated_from_its_nearest_preset():
    link = link_to(tiny())
    assert (link["preset"], recipe_from_link(MNIST, link)[0]) == ("original", tiny())


def test_a_typed_list_may_have_decimal_commas():
    read = {"0,03": "0.03", "0,03, 0,1 2": "0.03, 0.1 2", "1,2,4": "1,2,4", "0,0.5": "0,0.5"}
    assert {typed: with_decimal_points(typed) for typed in read} == read
