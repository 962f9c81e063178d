"""BatchNorm and Convexity on a projector, by keyboard and with wide layers; ticks of log axes."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from mlp_core.plots.base import dots, figure, log_axis
from mlp_core.runs.registry import run_model
from tests.browser.driver import press, settle
from tests.helpers import finish, tiny

FOLD = 720
CUT_OFF = f"""() => [
    ...[...document.querySelectorAll(".lab-chart, .katex-display, .lab-gallery, .lab-table")]
        .filter((part) => part.getBoundingClientRect().bottom > {FOLD}),
    ...[...document.querySelectorAll(".katex-display")]
        .filter((formula) => formula.scrollWidth > formula.clientWidth + 1),
].map((part) => part.dataset.chart ?? part.innerText)"""
TICKS = """async (text) => {
    const { data, layout } = JSON.parse(text);
    const plot = document.body.appendChild(document.createElement("div"));
    await Plotly.newPlot(plot, data, { ...layout, width: 340 });
    const labels = [...plot.querySelectorAll(".ytick text")].map((label) => label.textContent);
    plot.remove();
    return labels;
}"""


@pytest.mark.parametrize("name", ["batchnorm", "convexity"])
def test_every_tab_fits_a_projector(visit, name):
    page = visit(name)
    page.set_viewport_size({"width": 1280, "height": FOLD})
    for title in page.get_by_role("tab").all_inner_texts():
        page.get_by_role("tab", name=title).press("Enter")
        panel = page.get_by_role("tabpanel", name=title)
        expect(panel.locator(".lab-chart, .lab-table").first).to_be_visible()
        settle(page)
        assert page.evaluate(CUT_OFF) == [], title


def test_a_log_axis_has_a_few_labels_whatever_it_spans(visit):
    page, rng = visit("batchnorm"), np.random.default_rng(0)
    for decades in (0, 0.05, 0.5, *np.arange(0.8, 4, 0.2), 5, 8, 20):
        values = [0, *(10 ** (rng.uniform(-3, 1) + np.array([0, decades]))).tolist()]
        plot = figure([dots([1, 2, 3], values, "", "grey")], "x", log_axis("y"))
        labels = page.evaluate(TICKS, json.dumps(plot))
        assert 2 <= len(set(labels)) == len(labels) <= 10, (decades, labels)


def test_wide_layers_are_shown_in_parts_and_the_keyboard_reaches_the_rest(visit, runs):
    run = finish(runs, runs.start([("wide", tiny(depth=1, width=2048))], status="paused")[0])
    page = visit(f"batchnorm?view=Statistics&model={run.id}")
    expect(page.get_by_text("first 600 units, of 2,048 in all")).to_be_visible()
    page.get_by_role("slider").focus()
    for size in (32, 16):  # the focus outlasts a rerun
        page.keyboard.press("ArrowLeft")
        expect(page).to_have_url(re.compile(f"batch={size}"))
        settle(page)
    for key in ("Tab", "Tab", "Space"):
        page.keyboard.press(key)
    expect(page.get_by_text("Units 1 to 100 of 2,048")).to_be_visible()
    page.get_by_role("button", name="Next page").press("Enter")
    expect(page.get_by_text("Units 101 to 200 of 2,048")).to_be_visible()
    bars = "document.querySelector('[data-chart=units-mean]')?.data?.[0]"
    page.wait_for_function(f"{bars}?.x[0] == 101")
    means = run_model(runs.store, run).weights["norm1.running_mean"]
    assert page.evaluate(f"{bars}.y") == pytest.approx(means[100:200])


def test_convexity_shows_all_logits_and_the_first_layer_on_request(visit):
    page = visit("convexity")
    page.get_by_text("All logits at once").click()
    lines = "document.querySelector('[data-chart=chord-{}]').data"
    page.wait_for_function(" && ".join(f"{lines.format(side)}.length == 10" for side in (0, 1)))
    convex, free = (page.evaluate(f"{lines.format(side)}.flatMap((t) => t.y)") for side in (0, 1))
    assert max(convex) <= 0 < max(free)
    press(page, "Weights")
    expect(page.get_by_text("ioc-nn: 0.0% negative")).to_be_visible()
    press(page, "First layer")
    expect(page.get_by_text(re.compile(r"ioc-nn: [1-9]\d\.\d% negative"))).to_be_visible()
