"""A press acts once, on what is on screen, and a number box takes a decimal comma."""

import re

import pytest
from playwright.sync_api import expect

from mlp_core.data.sources import tables
from mlp_core.data.sources.importing import read_data
from tests.browser.driver import press, settle
from tests.helpers import brief, finish

BRIEF = "train?dataset=moons&model=numpy-mlp&epochs=1"


def type_into(page, label, text):
    box = page.get_by_label(label, exact=True)
    box.press("ControlOrMeta+a")
    box.press_sequentially(text)
    return box


@pytest.mark.parametrize(("locale", "grouped"), [("en-US", "1250"), ("de-DE", "1.25")])
def test_a_comma_is_a_decimal_comma_unless_it_groups_thousands(visit, data, runs, locale, grouped):
    dataset = data.add("penguins", read_data(tables.EXAMPLE, "species").collection)
    finish(runs, runs.start([("a run", brief(dataset, "single-layer"))], status="paused")[0])
    page = visit("?dataset=penguins", locale=locale)
    box = page.get_by_role("spinbutton").first
    read = {"39,5": "39.5", "0,030": "0.03", "1,250": grouped, "1,234.5": "1234.5"}
    for typed, number in (read | {"2.345,5": "2345.5", "-1.125": "-1.125"}).items():
        box.press("ControlOrMeta+a")
        box.press_sequentially(typed)
        box.press("Enter")
        expect(page).to_have_url(re.compile(rf"c\d={re.escape(number)}(&|$)"))
        settle(page)


def test_start_takes_what_is_typed_once_and_waits_for_an_invalid_field(visit, runs):
    page = visit(BRIEF)
    for fold in ("Network", "Learning"):
        page.locator("summary", has_text=fold).click()
    for wrong in ("5000", "1e"):
        box = type_into(page, "Learning rate", wrong)
        press(page, "Start")
        expect(box).to_be_focused()
        settle(page)
    type_into(page, "Learning rate", "5000")
    page.locator("summary", has_text="Learning").click()
    expect(page.locator("details[open]")).to_have_count(1)
    press(page, "Start")
    expect(box).to_be_focused()
    type_into(page, "Learning rate", "0,5")
    widths = type_into(page, "Layer by layer", "8,4")
    press(page, "Start")
    expect(page.get_by_role("alert")).to_contain_text("cannot be “8,4”")
    expect(widths).to_have_value("8,4")
    assert runs.runs() == []

    type_into(page, "Layer by layer", "8-4").press("Enter")
    expect(page.get_by_role("button", name="Start")).to_be_enabled()
    settle(page)
    type_into(page, "Learning rate", "0,03")
    page.get_by_role("button", name="Start").dblclick(delay=60)
    expect(page.get_by_text("Best on validation")).to_be_visible()
    (run,) = runs.runs()
    assert (run.recipe.learning_rate, run.recipe.architecture.hidden) == (0.03, [8, 4])


def test_a_whole_number_box_refuses_a_fraction(visit, runs):
    page = visit(BRIEF, locale="de-DE")
    page.locator("summary", has_text="Learning").click()
    box = type_into(page, "Epochs", "2,5")
    box.press("Enter")
    expect(box).to_have_js_property("validationMessage", "Type a whole number.")
    press(page, "Start")
    settle(page)
    expect(box).to_have_value("2.5")
    assert "epochs=1" in page.url and runs.runs() == []
    type_into(page, "Epochs", "3").press("Enter")
    expect(page).to_have_url(re.compile("epochs=3"))


def test_a_button_that_steps_counts_every_click(visit):
    page = visit("?input=Gallery")
    button = page.get_by_role("button", name="Shuffle")
    button.click()
    expect(page).to_have_url(re.compile("shuffle=1"))
    settle(page)
    button.dispatch_event("click", {"detail": 2})
    expect(page).to_have_url(re.compile("shuffle=2"))
