"""Draw a data set, and use every page on one's own data."""

import pytest
from playwright.sync_api import expect

from mlp_core.data.datasets import load_split
from tests.browser.driver import choose, draw, go_to, press, settle
from tests.browser.test_pages import look_at_every_tab
from tests.helpers import brief, finish, symbols
from tests.pictures import DIGITS

MARKUP = "<img src=x><b>b</b> **m**"


def stored(runs, dataset, model="bn-5", **changes):
    return finish(runs, runs.start([(model, brief(dataset, model, **changes))], status="paused")[0])


def slanted(digit, slant):
    return [[(x + slant * (140 - y), y) for x, y in stroke] for stroke in DIGITS[digit]]


def test_name_classes_draw_remove_train_and_draw_for_the_result(visit, data):
    page = visit("data")
    page.get_by_label("Classes, with commas").fill("hook, ring")
    press(page, "Start drawing")
    page.get_by_label("Add to hook").click()
    expect(page.get_by_role("alert")).to_contain_text("Draw on the canvas first")
    train = page.locator(".st-key-train-own button")
    expect(train).to_be_disabled()
    for name, digit in ("hook", 7), ("ring", 0):
        for count, slant in enumerate((-0.2, 0, 0.1, 0.2), start=1):
            settle(page)
            draw(page, slanted(digit, slant))
            page.get_by_label(f"Add to {name}").click()
            expect(page.get_by_label(f"Remove this {name}")).to_have_count(count)
    rings = page.get_by_label("Remove this ring")
    rings.first.click()
    expect(rings).to_have_count(3)
    press(page, "Put it back")
    expect(rings).to_have_count(4)
    page.reload()
    expect(rings).to_have_count(4)
    expect(page.get_by_text("so it says little")).to_be_visible()
    train.click()
    press(page, "Draw for it")
    expect(page.locator(".lab-summary")).to_contain_text("Draw one of: hook, ring")
    settle(page)
    draw(page, slanted(0, 0.05))
    expect(page.locator(".lab-card .answer strong")).to_have_text("ring")
    page.locator(".st-key-correction").get_by_role("button", name="hook").click()
    expect(page.get_by_text("Kept as hook")).to_be_visible()
    assert data.shelf.collection(data.find("my symbols")).counts == [5, 4]
    page.reload()
    expect(page.locator(".lab-card")).to_contain_text("earlier data")


def test_a_phone_draws_and_adds_without_scrolling(visit, data):
    data.add("marks", symbols(("heart", "star", "arrow", "moon", "a house"), each=9))
    page = visit("data?dataset=marks", phone=True)
    page.set_viewport_size({"width": 390, "height": 700})  # less the browser's own bars
    canvas, add = page.locator("canvas.upper-canvas"), page.get_by_role("button", name="+ a house")
    for count in "10", "11":
        settle(page)
        for needed in canvas, add:
            expect(needed).to_be_in_viewport(ratio=1)
        box, first = canvas.bounding_box(), page.locator(".st-key-add-drawing").bounding_box()
        assert box["y"] + box["height"] <= first["y"]
        draw(page, slanted(7, int(count) / 100))
        add.tap()
        expect(add).to_contain_text(count)


def test_a_misread_digit_is_kept_with_its_label_in_one_click(visit, data):
    page = visit()
    expect(page.locator(".st-key-correction")).to_be_hidden()
    draw(page, DIGITS[1])
    page.locator('.st-key-correction [data-pick="7"]').click()
    press(page, "Train on it")
    expect(page.get_by_role("combobox", name="Data set")).to_have_value("my MNIST")
    kept = data.shelf.collection(dataset := data.find("my MNIST"))
    inputs, labels = load_split(dataset, "train")
    assert labels[(inputs == kept.stored[-1]).all(axis=(1, 2))].tolist() == [7]


@pytest.mark.parametrize(("kind", "count", "phone"), [("ink", 2, True), ("photo", 100, False)])
def test_every_page_works_with_few_and_many_classes(visit, runs, data, kind, count, phone):
    dataset = data.add("mine", symbols([f"{MARKUP}{i}" for i in range(count)], 3, kind=kind))
    for model in ("bn-5", "ioc-nn"):
        stored(runs, dataset, model, batch_size=count, widths="6-3")
    page = visit(phone=phone)
    root = page.url.split("?")[0]
    for name in ("", "data", "train", "batchnorm", "activations", "convexity", "compare"):
        page.goto(f"{root}{name}?dataset=mine&input=Gallery")
        settle(page)
        look_at_every_tab(page)
        expect(page.locator('img[src="x"], strong:text-is("m"), b:text-is("b")')).to_have_count(0)


def test_deleting_names_the_runs_and_their_models_still_answer(visit, runs, data):
    stored(runs, data.add("mine", symbols()))
    page = visit("data?dataset=mine")
    press(page, "Delete")
    expect(page.get_by_role("dialog")).to_contain_text("· bn-5")
    press(page, "Delete for good")
    expect(page.get_by_role("tab", name="Draw it")).to_be_visible()
    go_to(page, "Predict")
    expect(page.locator(".lab-card")).to_have_count(4)
    choose(page, "Data set", "mine (models only)")
    expect(page.locator(".lab-card")).to_have_count(1)
    settle(page)
    draw(page, DIGITS[3])
    expect(page.locator(".lab-card[data-label]")).to_have_count(1)
    go_to(page, "Compare")
    expect(page.get_by_role("alert")).to_contain_text("were deleted")


def test_an_unknown_data_set_is_not_mnist_and_an_untrained_one_leads_to_train(visit, data):
    data.add("mine", symbols())
    page = visit("convexity?dataset=nowhere")
    expect(page.get_by_role("alert")).to_contain_text("not here")
    choose(page, "Data set", "mine")
    press(page, "Train ioc-nn on it")
    expect(page.get_by_role("combobox", name="Network")).to_have_value("ioc-nn")
    expect(page.get_by_role("combobox", name="Data set")).to_have_value("mine")


def change_class(page, name, button, new_name=""):
    settle(page)
    if not page.get_by_label("New name").is_visible():
        page.get_by_text("Add, rename or remove a class").click()
    choose(page, "Class", name)
    page.get_by_label("New name").fill(new_name)
    press(page, button)


def test_nothing_is_removed_without_a_question_or_an_undo(visit, data):
    def now():
        kept = data.shelf.collection(data.find("mine"))
        return dict(zip(kept.dataset.classes, kept.counts, strict=True))

    data.add("mine", symbols(["hook", "ring", "star"], 4))
    page = visit("data?dataset=mine")
    undo = page.get_by_role("button", name="Put it back")
    for name in ("hook", "ring"):
        page.get_by_label(f"Remove this {name}").first.dblclick(delay=60)
        expect(page.get_by_label(f"Remove this {name}")).to_have_count(3)
    change_class(page, "ring", "Save the name", "loop")
    for name in ("loop", "hook"):
        expect(page.get_by_label(f"Remove this {name}")).to_have_count(3)
        settle(page)
        undo.click()
        expect(page.get_by_label(f"Remove this {name}")).to_have_count(4)
    expect(undo).to_have_count(0)

    change_class(page, "star", "Remove the class")
    expect(page.get_by_role("dialog")).to_contain_text("with its 4 examples")
    assert now() == {"hook": 4, "loop": 4, "star": 4}
    press(page, "Remove for good")
    expect(page.get_by_label("Remove this star")).to_have_count(0)

    page.get_by_label("Remove this hook").first.click()
    expect(undo).to_be_visible()
    settle(page)
    data.remove("mine")  # as in another tab
    data.add("mine", symbols(["hook", "loop"], 5))
    undo.click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be put back")
    assert now() == {"hook": 5, "loop": 5}
