"""What each tab says of each kind of network. The browser's tests show how the tabs are drawn."""

import base64
import html
import json
import re

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from mlp_core.data.datasets import BUILT_IN, examples
from mlp_core.data.sources.background import BackgroundDownload
from mlp_core.numbers import amount
from mlp_core.runs.own_data import OwnData
from mlp_core.runs.registry import run_model
from mlp_core.ui.kit import downloads
from tests.every_kind import small_set
from tests.helpers import ROOT, brief, finish, start
from tests.test_splits import amounts

CONVEX = {"convex": True, "activation": "elu", "soft_clip": False}
NETWORKS = {  # the data, the settings, and what some of the tabs must say
    "layernorm": (
        "ink",
        {"batchnorm": False, "layernorm": True, "residual": True, "activation": "gelu"},
        {
            "Network": r"After LayerNorm.*After GELU.*by the skip.*the two added",
            "One unit": "this layer's sums for this input",
            "Statistics": "no meaning for LayerNorm",
            "Fold it away": "no meaning for LayerNorm",
        },
    ),
    "ensemble": (
        "photo",
        {"members": 3},
        {
            "Network": "averages 3 networks",
            "Shifted inputs": "averages 3 networks",
            "Fold it away": r"3 × \(3 linear\).*changed 0 of",
            "train": "first of 3 members",
        },
    ),
    "regression": (
        "amounts",
        {"residual": True, "members": 2},
        {
            "Network": "the amount {first}",
            "Train or evaluate": "Evaluation mode {first}",
            "Shifted inputs": "no meaning for rows",
            "Fold it away": r"difference in an output [\d.]+ kg",
            "Between two rows": r"this network answers [\d,]+ kg",
            "fool": "said {whole}",
            "train": r"with labels.*[\d,]+ kg",
        },
    ),
    "experts": (
        "spiral",
        CONVEX | {"members": 3, "gate": True},
        {
            "Network": "gate that shares each input out among 3 experts",
            "Fold it away": "changed 0 of",
            "Count violations": r"a run, expert 1 5,000 0 .*a run 5,000.*the whole is not",
            "train": "Each expert is convex, but the whole is not",
        },
    ),
}


@pytest.fixture
def look(monkeypatch):
    """Opens a page by a link, as a new visitor."""
    for module in "shell", "kit.live":
        monkeypatch.setattr(f"mlp_core.ui.{module}.ensure_workers", lambda *_: None)

    def open_page(page, dataset, **choices):
        app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
        app.query_params.update({"dataset": dataset, "input": "Gallery"} | choices)
        return app.switch_page(f"pages/{page}.py").run()

    return open_page


def markup(app):
    """With what components are given, such as the answers that the relay puts in their slots."""
    assert not app.exception
    parts = [each.proto.body for each in app.get("html") if "<style>" not in each.proto.body]
    given = (each.proto.json or each.proto.bytes for each in app.get("bidi_component"))
    return " ".join(parts + [str(json.loads(data)) for data in given if data])


def words(app):
    return html.unescape(re.sub(r"(<[^>]*>|\s)+", " ", markup(app)))


def alerts(app):
    return re.findall(r'role=\\*"alert\\*">([^<]*)', markup(app))


def stored(workspace, dataset, **settings):
    return finish(workspace, start(workspace, brief(dataset, repeats=1, **settings)))


@pytest.mark.parametrize("name", NETWORKS)
def test_every_view_opens_and_says_what_is_there(look, workspace, name):
    data, settings, says = NETWORKS[name]
    if data == "amounts":
        dataset = OwnData(workspace).add("t", amounts(200))
    else:
        dataset = BUILT_IN.get(data) or small_set(workspace, data)
    settings = settings | {"depth": 2}
    run = start(workspace, brief(dataset, **settings))
    workspace.store.update(run.id, pause_at=5)
    model = run_model(workspace.store, finish(workspace, run))
    answers = {
        key: amount(each.logits(examples(dataset).inputs[:1])[0, 0], "kg")
        for key, each in {"whole": model, "first": model.member()}.items()
    }
    expected = {title: text.format(**answers) for title, text in says.items()}
    for page in "activations", "batchnorm", "convexity", "fool", "compare":
        first = look(page, dataset.name, layer="2")
        for place, title in enumerate([tab.label for tab in first.tabs] or [page]):
            app = look(page, dataset.name, layer="2", view=title) if place else first
            assert alerts(app) == [], title
            assert not re.search(r"\b(nan|inf)\b", said := words(app)), title
            assert re.search(expected.pop(title, "."), said), said

    chosen = {key: str(value).lower() for key, value in settings.items()}
    app = look("train", dataset.name, run=run.id, model="bn-5", **chosen)
    assert re.search(expected.pop("train", "."), words(app))
    drawn = base64.b64decode(re.search(r'lab-diagram" src="[^,]*,([^"]*)', markup(app))[1])
    assert (drawn.count(b"<rect"), drawn.count(b"skip")) == (2, "residual" in settings)
    assert ("×" in drawn.decode()) == ("members" in settings)
    assert not expected


def test_a_run_without_weights_is_not_chosen_unasked_and_stops_no_other(look, workspace):
    sound = stored(workspace, BUILT_IN["xor"], **CONVEX)
    wild = start(workspace, brief(BUILT_IN["xor"]))
    workspace.store.update(wild.id, status="failed", message="The loss diverged by step 1.")
    assert look("activations", "xor").query_params["model"] in (sound.id, [sound.id])
    app = look("convexity", "xor", free=wild.id)
    (alert,) = alerts(app)
    assert "has no weights to show" in alert
    assert "It stays on or below the chord" in words(app)


def test_silencing_without_an_input_says_why_it_cannot(look, workspace):
    run = stored(workspace, small_set(workspace, "ink"))
    OwnData(workspace).remove(run.dataset.name)
    app = look("activations", run.dataset.name, input="Draw")
    before = alerts(app)
    next(each for each in app.button if "most helpful" in each.label).click().run()
    assert len(alerts(app)) == len(before) + 1


def test_a_network_that_is_not_convex_is_said_to_rise_above_its_chord(look):
    said = words(look("convexity", "mnist"))
    assert re.search("ioc-nn: .* It stays on or below .* numpy-mlp: .* It rises above", said)


def test_the_single_layers_score_comes_through_its_tanh(look):
    said = words(look("activations", "mnist", model="single-layer", unit="8"))
    total, score = map(float, re.search(r"Sum (\S+) After tanh (\S+)", said).groups())
    assert score == pytest.approx(np.tanh(total), abs=0.01)


def test_a_blend_of_points_with_features_is_listed_as_the_network_gets_it(look, workspace):
    run = stored(workspace, small_set(workspace, "points"), model="ioc-nn")
    app = look("convexity", f"circle@{run.dataset.fingerprint[:8]}")
    first, blend, second = np.array(re.findall("<td>(.*?)</td>" * 3, markup(app)), float).T
    np.testing.assert_allclose(first, examples(run.dataset).inputs[0], rtol=1e-3)
    np.testing.assert_allclose(blend, (first + second) / 2, atol=0.01)
    answer = run_model(workspace.store, run).predict(blend[None])[0]
    assert f"this network answers {answer}" in words(app)


@pytest.mark.parametrize(
    ("kind", "choices", "origin"),
    [("table", {"c3": "61.5"}, "your row"), ("xor", {"x": "1.5", "y": "-2"}, "point (1.5, -2)")],
)
def test_a_link_keeps_a_typed_row_and_a_clicked_point(look, workspace, kind, choices, origin):
    run = stored(workspace, BUILT_IN.get(kind) or small_set(workspace, kind))
    for page in "batchnorm", "convexity":
        said = words(look(page, run.dataset.name, input="", **choices))
        assert origin in said
    assert kind != "table" or "61.5" in said


@pytest.mark.parametrize("page", ["batchnorm", "convexity", "activations"])
def test_a_link_says_that_its_drawing_is_gone(look, page):
    app = look(page, "mnist", input="Draw", own="true", view="Projection")
    assert alerts(app)[0].startswith("Your drawing is gone")
    assert "test image 1 (until you give your own)" in words(app)


def test_reestimating_brings_accuracy_back(look):
    said = words(look("batchnorm", "mnist", view="Shifted inputs", reestimate="true"))
    shifted, mended = map(float, re.findall(r"(?:Shifted|Re-estimated): accuracy ([\d.]+)%", said))
    assert mended > 95 > 50 > shifted


def test_a_download_that_ends_while_the_page_is_drawn_has_it_drawn_again(monkeypatch):
    def page():
        import streamlit as st

        from mlp_core.data.sources.shipped import CIFAR10
        from mlp_core.ui.kit import downloads

        st.text(f"here: {downloads.is_available(CIFAR10)}")
        if downloads._cifar.state.doing:
            downloads._cifar.state = type(downloads._cifar.state)(share=1)
        downloads.offer_download(CIFAR10, "")

    download = BackgroundDownload("cifar")
    monkeypatch.setattr(download, "_run", lambda: None)
    monkeypatch.setattr(downloads, "_cifar", download)
    monkeypatch.setattr(downloads, "is_available", lambda _: download.state.share > 0)
    app = AppTest.from_function(page, default_timeout=60).run()
    assert app.button[0].click().run().text[0].value == "here: True"
    assert not app.button
