"""The first screen."""

import base64
import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from mlp_core import load_model
from tests.browser.driver import choose, draw, go_to, press, settle, upload
from tests.pictures import DIGITS, VARIANTS


def answered(page):
    """Wait for the answer to the drawing as it is now: those on the way there may be the same."""
    page.wait_for_function("!window.labPen?.isWaiting()")


def card(page, model="bn-5"):
    return page.locator(f'.lab-card[data-model="{model}"]')


def says(page, label):
    answered(page)
    expect(card(page)).to_have_attribute("data-label", str(label))


def says_nothing(page):
    expect(page.locator(".lab-card")).to_have_count(4)
    expect(page.locator(".lab-card[data-label]")).to_have_count(0)


def shown_pixels(page):
    source = page.get_by_alt_text("The model input").get_attribute("src")
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(source.split(",")[1]))))


def ink_on_canvas(page):
    return page.locator("canvas.dc-canvas.lower-canvas").evaluate(
        "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data"
        ".filter((value, i) => i % 4 == 0 && value > 200).length"
    )


def test_draw_undo_and_clear(visit):
    page = visit()
    says_nothing(page)
    expect(page.locator(".lab-summary")).to_contain_text("Draw a digit")
    draw(page, DIGITS[1])
    says(page, 1)
    one = ink_on_canvas(page)
    draw(page, [[(100, 40), (75, 150), (200, 150)]])
    says(page, 4)
    for model in ("single-layer", "bn-5", "ioc-nn", "numpy-mlp"):
        expect(card(page, model)).to_be_in_viewport(ratio=1)
        p = load_model(f"mnist/{model}").predict_proba(shown_pixels(page)[None])[0]
        shown = card(page, model).locator(".lab-bars span").all_inner_texts()[1::2]
        assert shown == [f"{share:.0%}".replace("100", ">99") for share in p]
    press(page, "Undo")
    says(page, 1)
    settle(page)
    assert ink_on_canvas(page) == pytest.approx(one, rel=0.05)
    for label in (7, 3):
        press(page, "Clear")
        says_nothing(page)
        settle(page)
        assert ink_on_canvas(page) == 0
        draw(page, DIGITS[label])
        says(page, label)
    press(page, "Clear")
    says_nothing(page)
    press(page, "Undo")
    says(page, 3)


def test_a_finger_draws_on_a_phone_and_the_answer_is_in_view(visit):
    page = visit(phone=True)
    box = page.locator("canvas.upper-canvas").bounding_box()
    touch = page.context.new_cdp_session(page)
    for i, (x, y) in enumerate(DIGITS[2][0]):
        points = [{"x": box["x"] + x, "y": box["y"] + y}]
        kind = "touchMove" if i else "touchStart"
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    says(page, 2)
    expect(page.locator(".lab-strip")).to_be_in_viewport(ratio=1)


def test_a_tap_is_no_digit_and_the_switch_turns_centring_off(visit):
    page = visit()
    draw(page, [[(30, 30)]])
    expect(page.get_by_role("alert")).to_contain_text("only a dot")
    says_nothing(page)
    draw(page, [[(15, 15), (70, 15), (40, 85)]])
    says(page, 7)
    centred = page.get_by_alt_text("The model input").get_attribute("src")
    page.get_by_text("Centre and scale the digit").click()
    expect(page.get_by_alt_text("The model input")).not_to_have_attribute("src", centred)
    assert shown_pixels(page)[12:].sum() == 0


def test_the_drawing_follows_the_visitor_from_page_to_page(visit):
    page = visit()
    draw(page, DIGITS[3])
    says(page, 3)
    go_to(page, "BatchNorm")
    expect(page.locator(".lab-received")).to_contain_text("your drawing")
    go_to(page, "Activations")
    expect(page.locator("[data-answer]")).to_have_attribute("data-answer", "3")
    settle(page)
    press(page, "Clear")
    expect(page.locator(".lab-received")).to_contain_text("test image 1 (until you give")
    draw(page, DIGITS[5])
    answered(page)
    expect(page.locator("[data-answer]")).to_have_attribute("data-answer", "5")
    go_to(page, "Predict")
    says(page, 5)
    settle(page)
    assert ink_on_canvas(page) > 0


def test_the_galleries(visit):
    page = visit()
    press(page, "Gallery")
    page.locator('[data-pick="1"]').click()
    says(page, 2)
    choose(page, "Class", "8")
    expect(page.locator("[data-pick]")).to_have_text(["8"] * 20)
    first = page.locator("[data-pick]").first
    before = first.get_attribute("data-pick")
    press(page, "Shuffle")
    expect(first).not_to_have_attribute("data-pick", before)
    first.click()
    says(page, 8)
    expect(card(page)).to_contain_text("✓ right")
    expect(page.locator(".lab-summary")).to_contain_text("The true label is 8.")
    expect(page.get_by_text("20 of 974 test images")).to_be_visible()
    press(page, "CIFAR-10 photos")
    expect(page.get_by_role("button", name="Download CIFAR-10")).to_be_visible()
    page.get_by_role("button", name="ship", exact=True).first.click()
    expect(page.locator(".lab-received")).to_contain_text("labelled ship")
    says(page, load_model("cifar10/bn-5").logits(shown_pixels(page)[None]).argmax())


def test_uploads(visit):
    page = visit()
    press(page, "Upload")
    upload(page, "<b>IMG 1.HEIC", VARIANTS["heic, turned"](DIGITS[6]))
    says(page, 6)
    upload(page, "notes.png", b"not a picture")
    expect(page.get_by_role("alert")).to_contain_text("not a picture")
    says_nothing(page)
    upload(page, "no extension", VARIANTS["photo, ruled"](DIGITS[4]))
    says(page, 4)
