"""Every page and every tab opens, from a link, with sound charts and no barriers."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from mlp_core.ui.shell import PAGES
from tests.browser.driver import STANDS_STILL, Server, choose_in, draw, go_to, press, settle
from tests.helpers import finish, start, tiny

FAULTS = """() => [
    ...[...document.querySelectorAll(".lab-chart")]
        .filter(({ layout: l, data }) => !l.xaxis.title.text || !l.yaxis.title.text || !data.length)
        .map((chart) => `${chart.dataset.chart} lacks data or an axis title`),
    ...[...document.querySelectorAll('[data-testid="stMain"], .lab-scroll')]
        .filter((box) => box.scrollWidth > box.clientWidth + 1).map(() => "too wide"),
    ...[...document.querySelectorAll(".lab-note.warn")].map((note) => note.innerText),
    ...(document.body.innerText.match(/\\bnan\\b|went wrong/g) ?? []),
]"""


BARRIERS = """async (runOnly) => (await axe.run({ runOnly, resultTypes: ["violations"] }))
    .violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))"""
WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]
THEME = "getComputedStyle(document.querySelector('.stApp')).colorScheme"


def faults(page):
    return page.evaluate(FAULTS)


def faults_and_barriers(page):
    """With what axe-core finds against WCAG 2.1 AA. Only contrast is checked in both themes."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    page.evaluate(STANDS_STILL)
    found = faults(page) + page.evaluate(BARRIERS, WCAG)
    other = "light" if page.evaluate(THEME) == "dark" else "dark"
    page.emulate_media(color_scheme=other)
    page.wait_for_function(f"{THEME} == '{other}'")
    page.evaluate(STANDS_STILL)
    return found + page.evaluate(BARRIERS, ["color-contrast"])


def look_at_every_tab(page, find=faults):
    assert find(page) == []
    for title in page.get_by_role("tab").all_inner_texts()[1:]:
        page.get_by_role("tab", name=title).click()
        content = page.get_by_role("tabpanel", name=title).locator(".stHtml, .lab-clickable")
        expect(content.first).to_be_attached()
        settle(page)
        assert find(page) == [], title


@pytest.mark.parametrize("name", PAGES)
def test_a_deep_link_works_on_a_fresh_server(visit, home, name):
    with Server(home) as server:
        page = visit(name, on=server)
        expect(page.locator("h1")).to_have_text(PAGES[name][0])
        for group in ("Look inside", "Compare"):
            expect(page.get_by_test_id("stTopNavSection").get_by_text(group).first).to_be_visible()
        expect(page.get_by_role("dialog")).to_have_count(0)
        look_at_every_tab(page, faults_and_barriers)


@pytest.mark.parametrize("name", list(PAGES)[1:])
def test_on_a_dark_phone_with_only_the_cifar_samples(visit, name):
    look_at_every_tab(visit(f"{name}?dataset=cifar10", phone=True, color_scheme="dark"))


@pytest.mark.parametrize(
    "recipe",
    [tiny(depth=1, width=1, activation="none"), tiny(depth=10, activation="relu", convex=True)],
    ids=["one linear unit", "deep and convex"],
)
def test_unusual_runs_can_be_chosen_on_every_page(visit, runs, recipe):
    finish(runs, runs.start([("odd", recipe)], status="paused")[0])
    for name in ("batchnorm", "activations", "convexity", "compare"):
        page = visit(name)
        place = int(name == "convexity" and not recipe.architecture.convex)
        choose_in(page, page.get_by_role("combobox").nth(place), "odd")
        page.keyboard.press("Escape")
        settle(page)
        look_at_every_tab(page)
        page.close()


@pytest.mark.parametrize(
    "path",
    [
        "train?depth=-4&model=%00&learning_rate=nan&width=%3Cimg%20src%3Dx%3E&seed=1&seed=x",
        "lessons?lesson=../../etc",
        "compare?view=Nope&dataset=%F0%9F%98%80",
        "runs?view=&run=1",
    ],
)
def test_nonsense_in_the_url_still_gives_a_working_page(visit, path):
    page = visit(path)
    expect(page.locator("h1")).to_have_text(path.split("?")[0].capitalize())
    if path.startswith("train"):
        expect(page.get_by_role("alert")).to_contain_text(
            "depth, learning_rate, model, seed, width"
        )
        expect(page.get_by_role("button", name="Start")).to_be_enabled()


def test_markup_in_a_name_stays_text_everywhere(visit, runs):
    name = "<img src=x><b>b</b> **m** [l](x) :red[r] $x$ =1+1"
    finish(runs, runs.start([(name, tiny())], status="paused")[0])
    markup = 'img[src="x"], a[href="x"], strong:text-is("m"), b:text-is("b"), .katex'
    page = visit("train")
    expect(page.get_by_text(name)).to_be_visible()
    press(page, "Draw for it")
    expect(page.locator(".lab-card").first).to_contain_text(name)
    expect(page.locator(markup)).to_have_count(0)
    go_to(page, "Runs")
    expect(page.locator(".legendtext")).to_contain_text(name)
    expect(page.locator(markup)).to_have_count(0)
    press(page, "Delete")
    expect(page.get_by_role("dialog")).to_contain_text(name)
    expect(page.locator(markup)).to_have_count(0)


def test_plotly_waits_until_predict_is_left_and_sets_up_only_what_is_drawn(visit):
    page = visit()
    draw(page, [[(140, 50), (140, 230)]])
    expect(page.locator(".lab-card[data-label]").first).to_be_visible()
    assert page.evaluate("!window.labPlotly")
    go_to(page, "BatchNorm")
    settle(page)
    assert page.evaluate("labPlotly.then(({ kinds }) => kinds.length)") > 40
    press(page, "Statistics")
    page.get_by_text("Unit by unit").click()
    expect(page.locator(".lab-chart .bars .point").first).to_be_attached()
    assert page.evaluate("Plotly.kinds.length") > 40


def test_a_home_that_cannot_be_written_stops_only_training(visit, home):
    home.write_text("a file, where a folder should be")
    with Server(home / "lab") as server:
        page = visit("train", on=server)
        press(page, "Start")
        expect(page.get_by_role("alert")).to_contain_text("MLP_LAB_HOME")
        go_to(page, "Predict")
        press(page, "Gallery")
        expect(page.locator(".lab-card[data-label]")).to_have_count(4)


def test_a_damaged_checkpoint_is_named(visit, runs):
    run = start(runs)
    page = visit("train")
    expect(page.locator(".lab-status")).to_have_text("finished")
    runs.store.checkpoint_path(run.id, "best").write_bytes(b"damaged")
    press(page, "Draw for it")
    expect(page.get_by_role("alert")).to_contain_text("a run cannot be opened")
    expect(page.locator(".lab-card")).to_have_count(4)
