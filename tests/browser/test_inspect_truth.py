"""The inspection pages show what is there: for one value, a broken run, and after a reload."""

import numpy as np
import pytest
from playwright.sync_api import expect

from mlp_core import load_model
from mlp_core.analysis.layers import trace
from mlp_core.data.datasets import BUILT_IN, examples
from mlp_core.data.sources.shipped import MNIST
from mlp_core.runs.registry import run_model
from tests.every_kind import small_set
from tests.helpers import brief, finish, tiny

LABELS_OUTSIDE = """() => [...document.querySelectorAll(".shape-label-text")].filter((label) => {
    const inner = label.getBoundingClientRect();
    const outer = label.closest(".lab-chart").getBoundingClientRect();
    return inner.left < outer.left || inner.right > outer.right || inner.top < outer.top;
}).map((label) => label.textContent)"""


def stored(runs, recipe):
    return runs.start([("a run", recipe)], status="paused")[0]


def test_one_weight_is_a_bar(visit, runs):
    run = finish(runs, stored(runs, tiny(depth=2, width=1)))
    bar = visit(f"activations?model={run.id}&layer=2").locator("[data-chart=incoming] .point path")
    assert min(bar.bounding_box()[side] for side in ("width", "height")) > 10


def test_a_run_that_diverged_at_once_says_so_and_its_record_shows(visit, runs):
    run = stored(runs, tiny(activation="relu"))
    runs.store.update(run.id, pause_at=1)
    finish(runs, run)
    runs.store.update(run.id, status="failed", message="The loss diverged at step 2.")
    page = visit(f"activations?model={run.id}&view=Layer+health")
    expect(page.get_by_role("alert")).to_contain_text(
        "diverged. These are its weights from step 1,"
    )
    expect(page.locator("[data-chart=updates-0] .point")).to_have_count(6)
    page = visit(f"batchnorm?model={run.id}&view=Convergence")
    expect(page.locator("[data-chart=converging-gap] .point")).to_have_count(5)


def test_the_inputs_label_is_whole_at_either_edge(visit):
    model, images = load_model("mnist/bn-5"), examples(MNIST).inputs[:1000]
    sums = trace(model, images)[0].x[:, 0]
    for row in (sums.argmin(), sums.argmax()):
        page = visit(f"batchnorm?input=Gallery&image={row + 1}", phone=True)
        expect(page.locator(".shape-label-text")).to_have_count(4)
        assert page.evaluate(LABELS_OUTSIDE) == []


def test_the_single_layers_score_comes_through_its_tanh(visit):
    rows = visit("activations?model=single-layer&unit=8").locator(".lab-working tr")
    expect(rows.nth(4)).to_contain_text("After tanh")
    total, score = (float(rows.nth(i).locator("td").inner_text()) for i in (3, 4))
    assert score == pytest.approx(np.tanh(total), abs=0.01)


def test_a_blend_of_points_with_features_is_listed_as_the_network_gets_it(visit, runs):
    run = finish(runs, stored(runs, brief(small_set(runs, "points"), "ioc-nn")))
    version = run.dataset.fingerprint[:8]
    page = visit(f"convexity?dataset=circle@{version}&convex={run.id}&input=Gallery")
    rows = [row.split("\t")[1:] for row in page.locator(".lab-blend tr").all_inner_texts()[1:]]
    first, blend, second = np.array(rows, float).T
    np.testing.assert_allclose(first, examples(run.dataset).inputs[0], rtol=1e-3)
    np.testing.assert_allclose(blend, (first + second) / 2, atol=0.01)
    model = run_model(runs.store, run)
    answer = model.dataset.classes[model.logits(blend[None]).argmax()]
    expect(page.get_by_text(f"this network answers {answer}")).to_be_visible()


@pytest.mark.parametrize(
    ("kind", "choices", "origin"),
    [("table", "c3=61.5", "your row"), ("points", "x=1.5&y=-2", "the point (1.5, -2)")],
)
def test_a_link_keeps_a_typed_row_and_a_clicked_point(visit, runs, data, kind, choices, origin):
    dataset = BUILT_IN["xor"] if kind == "points" else small_set(runs, kind)
    finish(runs, stored(runs, brief(dataset, repeats=1)))
    for name in ("batchnorm", "convexity"):
        page = visit(f"{name}?dataset={dataset.name}&{choices}")
        expect(page.get_by_text(origin)).to_be_visible()
    if kind == "table":
        expect(page.locator(".lab-blend")).to_contain_text("61.5")
