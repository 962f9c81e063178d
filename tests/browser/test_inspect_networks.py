"""Every tab of the inspection pages, and Train's Step view, for each kind of layer and task."""

import base64
import re

import pytest
from playwright.sync_api import expect

from mlp_core.data.datasets import examples
from mlp_core.numbers import amount
from mlp_core.runs.checkpoints import read_checkpoint
from tests.browser.driver import settle
from tests.helpers import brief, finish, tiny
from tests.test_splits import amounts

NETWORKS = {
    "layernorm": {"batchnorm": False, "layernorm": True, "residual": True, "activation": "gelu"},
    "ensemble": {"members": 3},
    "regression": {"residual": True, "members": 2},
}
PAGES = {
    "activations": "model={}&layer=2&input=Gallery",
    "batchnorm": "model={}&layer=2&input=Gallery",
    "convexity": "free={}&input=Gallery",
    "fool": "model={}&input=Gallery",
}
SAYS = {
    "layernorm": {
        "Network": r"After LayerNorm.*After GELU.*by the skip.*the two added",
        "One unit": "this layer's sums for this input",
        "Statistics": "no meaning for LayerNorm",
        "Fold it away": "no meaning for LayerNorm",
    },
    "ensemble": {
        "Network": "averages 3 networks",
        "Shifted inputs": "averages 3 networks",
        "Fold it away": r"3 × \(3 linear\).*changed0 of 12,000",
        "train": "first of 3 members",
    },
    "regression": {
        "Network": "the amount{first}",
        "Train or evaluate": "Evaluation mode{first}",
        "Shifted inputs": "no meaning for rows",
        "Fold it away": r"difference in an output[\d.]+ kg",
        "Between two rows": r"this network answers [\d,]+ kg",
        "fool": "said {whole}",
        "train": r"with labels.*[\d,]+ kg",
    },
}


def views(page, name):
    """Opens each tab, and gives its title. A page without tabs goes by its name."""
    settle(page)
    if not (titles := page.get_by_role("tab").all_inner_texts()):
        yield name
    for title in titles:
        page.get_by_role("tab", name=title).press("Enter")
        expect(page.get_by_role("tabpanel", name=title).locator(".stHtml").first).to_be_visible()
        settle(page)
        yield title


@pytest.mark.parametrize("name", NETWORKS)
def test_every_view_opens_and_shows_what_is_there(visit, server, runs, data, name):
    settings = NETWORKS[name] | {"depth": 2}
    is_regression = name == "regression"
    recipe = brief(data.add("t", amounts(200)), **settings) if is_regression else tiny(**settings)
    run = runs.start([("a run", recipe)], status="paused")[0]
    runs.store.update(run.id, pause_at=5)
    finish(runs, run)
    model = read_checkpoint(runs.store.checkpoint_path(run.id, "last"), run.dataset).model
    answers = {
        key: amount(each.logits(examples(run.dataset).inputs[:1])[0, 0], "kg")
        for key, each in {"whole": model, "first": model.member()}.items()
    }
    expected = {title: text.format(**answers) for title, text in SAYS[name].items()}
    dataset, page = f"dataset={run.dataset.name}", visit("fool")
    for path, choices in PAGES.items():
        page.goto(f"{server.url}/{path}?{dataset}&{choices.format(run.id)}")
        for title in views(page, path):
            assert page.get_by_role("alert").all_inner_texts() == [], title
            words = re.compile(expected.pop(title, "."), re.DOTALL)
            expect(page.get_by_test_id("stMain")).to_contain_text(words)

    chosen = "&".join(f"{key}={str(value).lower()}" for key, value in settings.items())
    page.goto(f"{server.url}/train?{dataset}&run={run.id}&model=bn-5&{chosen}")
    expect(page.locator("[data-shown]")).to_contain_text(re.compile(expected.pop("train", ".")))
    drawn = base64.b64decode(page.locator(".lab-diagram").get_attribute("src").split(",")[1])
    assert (drawn.count(b"<rect"), drawn.count(b"skip")) == (2, "residual" in settings)
    assert ("×" in drawn.decode()) == ("members" in settings)
    assert not expected
