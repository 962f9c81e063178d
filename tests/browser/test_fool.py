"""Fool it, and Compare's paging and curves."""

import re

from playwright.sync_api import expect

from mlp_core import load_model
from mlp_core.data.datasets import examples
from mlp_core.data.sources.shipped import MNIST
from tests.browser.driver import choose, draw, go_to, press, settle

FOLD = 720


def bottom(locator):
    box = locator.bounding_box()
    return box["y"] + box["height"]


def test_the_smallest_change_fools_it_and_one_step_less_does_not(visit):
    page = visit("fool")
    page.set_viewport_size({"width": 1280, "height": FOLD})
    outcome, victim = page.locator(".lab-fool"), page.locator('[data-network="bn-5"]')
    expect(outcome).to_contain_text("Fooled: bn-5 said 7")
    expect(page.locator("[data-network]")).to_have_count(4)
    assert bottom(outcome) < FOLD
    choose(page, "Make it say", "3")
    expect(outcome).to_contain_text("now says 3")
    settle(page)
    page.get_by_role("slider").press("ArrowLeft")
    expect(outcome).to_have_attribute("data-fooled", "false")
    expect(page).to_have_url(re.compile(r"target=3.*strength=\d+"))
    page.reload()
    expect(outcome).to_have_attribute("data-fooled", "false")
    page.get_by_role("button", name="Find the smallest change").press("Enter")
    expect(victim.locator("b").nth(1)).to_have_text("3")
    choose(page, "Make it say", "7")
    expect(outcome).to_contain_text("says 7 already")


def test_compare_pages_its_galleries_and_charts_aimed_noise(visit):
    page = visit("compare?view=Galleries&gallery=Disagreements")
    page.set_viewport_size({"width": 1280, "height": FOLD})
    expect(page.get_by_text("Showing 1 to 30 of")).to_be_visible()
    page.get_by_role("button", name="Next page").press("Enter")
    expect(page.get_by_text("Showing 31 to 60 of")).to_be_visible()
    press(page, "Most confident mistakes")
    expect(page.get_by_text("Showing 1 to 30 of")).to_be_visible()
    press(page, "Robustness")
    page.wait_for_function("document.querySelector('[data-chart=attack]')?.data?.length == 4")
    assert bottom(page.locator("[data-chart=attack]")) < FOLD


def test_a_wrong_answer_that_is_put_right_is_not_called_fooled(visit):
    model, (images, labels) = load_model("mnist/single-layer"), examples(MNIST)
    row = int((model.logits(images[:100]).argmax(axis=1) != labels[:100]).argmax())
    page = visit(f"fool?input=Gallery&image={row + 1}&model=single-layer&target={labels[row]}")
    expect(page.locator(".lab-fool .lab-note")).to_contain_text("put a wrong answer right")
    expect(page.locator(".lab-fool")).to_have_attribute("data-fooled", "false")
    expect(page.locator('[data-network="single-layer"]')).to_contain_text("No: now right")


def test_a_reload_says_that_the_drawing_is_gone(visit):
    page = visit()
    draw(page, [[(140, 50), (140, 230)]])
    go_to(page, "Fool it")
    expect(page.locator(".lab-fool")).to_contain_text("Fooled, if 1 was right")
    expect(page).to_have_url(re.compile("own="))
    expect(page.get_by_role("alert")).to_have_count(0)
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("Your drawing is gone")
    expect(page.get_by_text("test image 1 (until you give your own)")).to_be_visible()
