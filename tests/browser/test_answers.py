"""Whole numbers, unfamiliar input, the cards' words and the unit under the lens."""

import re

import numpy as np
from playwright.sync_api import expect
from scipy import ndimage

from mlp_core import load_model
from mlp_core.analysis.layers import trace
from mlp_core.data.datasets import examples
from tests.browser.driver import draw, go_to, press, settle, upload
from tests.browser.test_predict import answered, card, ink_on_canvas, says, shown_pixels
from tests.helpers import finish, tiny
from tests.pictures import DIGITS, dark, saved

PROJECTOR = {"width": 1280, "height": 720}
ROUND = np.linspace(0, 2 * np.pi, 12)
SMILEY = [
    np.column_stack([140 + 100 * np.cos(ROUND), 140 + 100 * np.sin(ROUND)]).tolist(),
    [(105, 95), (105, 125)],
    [(175, 95), (175, 125)],
    [(90, 165), (115, 195), (165, 195), (190, 165)],
]


def stored(runs, recipe):
    return finish(runs, runs.start([("mine", recipe)], status="paused")[0])


def side_by_side(*digits):
    return [
        [((x + 280 * place) / len(digits), 70 + y / len(digits)) for x, y in stroke]
        for place, digit in enumerate(digits)
        for stroke in DIGITS[digit]
    ]


def test_a_number_is_read_whole_and_a_digit_is_chosen_by_tap_or_key(visit, data):
    page = visit()
    draw(page, side_by_side(4, 7))
    says(page, 7)
    expect(page.locator(".lab-summary")).to_contain_text(re.compile("reads? 47"))
    expect(card(page).locator("header")).to_contain_text("reads 47")
    ink = ink_on_canvas(page)
    box = page.locator(".lab-boxes button").first.bounding_box()
    page.mouse.click(box["x"] + 8, box["y"] + box["height"] - 8)
    says(page, 4)
    assert abs(ink_on_canvas(page) - ink) < 20  # no dot
    four = shown_pixels(page)
    page.locator('.st-key-correction [data-pick="4"]').click()
    expect(page.get_by_text("Kept as 4")).to_be_visible()
    assert (data.shelf.collection(data.find("my MNIST")).stored[-1] == four).all()
    page.locator(".lab-digits button").last.press("Enter")
    says(page, 7)
    page.locator(".lab-digits button").first.press("Enter")
    says(page, 4)
    go_to(page, "BatchNorm")
    expect(page.locator(".lab-received")).to_contain_text("digit 1 of 2")
    assert (shown_pixels(page) == four).all()


def test_a_sign_is_read_and_eyes_and_a_smile_are_no_number(visit):
    page = visit()
    draw(page, [[(20, 140), (60, 140)], [(90, 80), (145, 80), (110, 200)]])
    expect(card(page)).to_have_attribute("data-reading", "-7")
    press(page, "Clear")
    draw(page, SMILEY[1:])
    expect(page.locator(".lab-heading")).to_contain_text("This is not a number")
    expect(page.locator(".lab-boxes")).to_have_count(0)
    expect(card(page)).to_contain_text("a guess")


def test_a_correction_is_kept_once_and_whole_and_its_note_goes_with_the_drawing(visit, data):
    page = visit()
    draw(page, [[(90, 60), (90, 220)], [(170, 60), (170, 220)]])
    expect(page.get_by_text("keep all as one")).to_be_visible()
    for label in "94":
        page.locator(f'.st-key-correction [data-pick="{label}"]').click()
        expect(page.get_by_text(f"Kept as {label}")).to_be_visible()
    kept = data.shelf.collection(data.find("my MNIST"))
    assert kept.labels[(kept.stored == kept.stored[-1]).all(axis=(1, 2))].tolist() == [4]
    assert ndimage.label(kept.stored[-1])[1] == 2
    draw(page, [[(70, 140), (190, 140)]])
    expect(page.get_by_text("Kept as 4")).to_be_hidden()
    expect(page.get_by_role("link", name="Train on it")).to_be_hidden()


def test_a_photo_of_a_number_has_a_box_round_each_digit(visit):
    page = visit("?input=Upload")
    upload(page, "number.png", saved(dark(side_by_side(3, 7))))
    says(page, 3)
    expect(card(page)).to_have_attribute("data-reading", "37")
    page.locator(".lab-boxes button").last.click()
    says(page, 7)
    go_to(page, "Activations")
    expect(page.locator("[data-answer]")).to_have_attribute("data-answer", "7")
    page.locator(".lab-boxes button").first.press("Enter")
    expect(page.locator("[data-answer]")).to_have_attribute("data-answer", "3")


def test_a_smiley_is_called_unfamiliar_once_the_pen_is_up(visit):
    page = visit()
    page.set_viewport_size(PROJECTOR)
    draw(page, SMILEY)
    notice = page.locator(".lab-heading .lab-doubt")
    answered(page)
    expect(notice).to_have_css("opacity", "1")
    expect(notice).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("networks say")).to_have_count(0)
    expect(page.locator(".lab-card[data-label]")).to_have_count(4)
    page.mouse.down()
    expect(notice).to_have_css("opacity", "0")
    page.mouse.move(100, 400)
    expect(page.locator(".lab-summary")).to_contain_text("So far")
    page.mouse.up()


def test_the_picture_its_label_and_five_cards_are_in_view(visit, runs):
    run = stored(runs, tiny())
    page = visit(f"?input=Gallery&image=5000&also={run.id}")
    page.set_viewport_size(PROJECTOR)
    expect(page.locator(".lab-card[data-label]")).to_have_count(5)
    for shown in page.locator('.lab-card, .lab-received, [aria-pressed="true"]').all():
        expect(shown).to_be_in_viewport(ratio=1)
    phone = visit("?input=Gallery&image=2", phone=True)
    expect(phone.locator(".lab-strip")).to_contain_text("2true label")
    expect(phone.locator(".lab-strip img")).to_be_in_viewport(ratio=1)


def test_a_unit_is_reached_by_keyboard_and_its_sum_is_in_view(visit):
    page = visit("activations")
    page.set_viewport_size(PROJECTOR)
    page.locator('.units [data-pick="2-0"]').focus()
    for key in "ArrowRight", "ArrowRight", "Enter":
        page.keyboard.press(key)
    expect(page.locator(".lab-working")).to_contain_text("Layer 2, unit 3.")
    settle(page)
    for part in ".lab-working", ".lab-chart", ".lab-exciting", ".lab-layer.output":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    expect(page.locator('.units [data-pick="2-2"]')).to_be_focused()
    model = load_model("mnist/bn-5")
    block = trace(model, examples(model.dataset).inputs[:1])[1]
    up, down, bias, *rest = map(float, page.locator(".lab-working td").all_inner_texts())
    assert up > 0 > down
    expected = block.x[0, 2], block.y[0, 2], block.output[0, 2]
    np.testing.assert_allclose([up + down + bias, *rest], [rest[0], *expected], atol=0.016)


def test_a_finger_reaches_any_unit_of_a_wide_layer(visit, runs):
    run = stored(runs, tiny(widths="8-2048"))
    page = visit(f"activations?model={run.id}", phone=True)
    page.get_by_title("Layer 2, units 1,921 to 2,048").tap()
    last = page.locator('.units [data-pick="2-2047"]')
    last.tap()
    assert min(last.bounding_box()[side] for side in ("width", "height")) >= 32
    expect(page.locator(".lab-working")).to_contain_text("Layer 2, unit 2048.")
    expect(page.locator(".lab-working")).to_be_in_viewport(ratio=1)
    press(page, "Silence this unit")
    expect(last).to_have_text("×")
