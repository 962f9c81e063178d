"""The inspection pages show what is there: for one value, a broken run, and at an edge."""

from playwright.sync_api import expect

from mlp_core import load_model
from mlp_core.analysis.layers import trace
from mlp_core.data.datasets import examples
from mlp_core.data.sources.shipped import MNIST
from tests.helpers import finish, tiny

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
