"""The Playground, as a visitor uses it."""

import re

import pytest
from playwright.sync_api import expect

from mlp_core.runs.registry import run_model
from tests.browser.driver import choose, enter, go_to, press, settle
from tests.helpers import wait_until

SHORT = "playground?epochs=10"
PLANE = "document.querySelector('.lab-stage .plane canvas').toDataURL()"
# Notes every animation frame in which the plane is empty or the stage is another element.
WATCH_FOR_FLICKER = """() => {
    const stage = document.querySelector(".lab-stage");
    const canvas = stage.querySelector(".plane canvas");
    window.flickers = 0;
    (function look() {
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        window.flickers += !stage.isConnected || !data.some(Boolean);
        requestAnimationFrame(look);
    })();
}"""


def stage(page):
    return page.locator(".lab-stage")


def scrub(page, frame):
    expect(stage(page)).to_have_attribute("data-whole", "true")
    page.get_by_label("Time in training").fill(str(frame))
    expect(stage(page)).to_have_attribute("data-frame", str(frame))


def changed(page, action, attribute="data-setup"):
    before = stage(page).get_attribute(attribute)
    action()
    expect(stage(page)).not_to_have_attribute(attribute, before)
    settle(page)


def test_it_plays_by_itself_in_view_and_scrubs_back_and_forth(visit, runs):
    page = visit(SHORT)
    page.set_viewport_size({"width": 1280, "height": 720})
    expect(page.get_by_role("button", name="Play again")).to_be_visible()
    expect(page.locator(".clock")).to_have_text("Epoch 10 of 10 · step 180")
    for part in (".lab-stage", ".lab-examples", ".st-key-points", "h1"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    tab = page.get_by_role("tab", name="One step, by hand").bounding_box()
    assert tab["x"] + tab["width"] < page.locator(".lab-examples").bounding_box()["x"]
    pictures = []
    for frame in (159, 20, 159):
        scrub(page, frame)
        pictures.append(page.evaluate(PLANE))
    assert pictures[0] == pictures[2] != pictures[1]
    page.keyboard.press("ArrowLeft")
    expect(stage(page)).to_have_attribute("data-frame", "158")
    assert runs.runs() == []


def test_changes_go_into_the_address_without_flicker_and_back_undoes_one(visit):
    page = visit(SHORT)
    scrub(page, 100)
    page.evaluate(WATCH_FOR_FLICKER)
    changed(page, lambda: press(page, "moons"))
    changed(page, lambda: page.get_by_label("Add a layer").press("Enter"))
    expect(page.get_by_label("Add a layer")).to_be_focused()
    changed(page, page.get_by_label("More units in layer 3").click)
    changed(page, lambda: choose(page, "Activation", re.compile("^ELU")))
    changed(page, page.get_by_text("sin x", exact=True).click)
    assert page.evaluate("window.flickers") == 0
    expect(page.locator(".unit")).to_have_count(3 + 4 + 2 + 3 + 2)
    assert stage(visit(page.url.rpartition("/")[2])).get_attribute("data-setup") == stage(
        page
    ).get_attribute("data-setup")
    changed(page, page.go_back)
    expect(page.locator(".unit")).to_have_count(2 + 4 + 2 + 3 + 2)


def test_an_edited_network_is_kept_as_it_is_on_the_screen(visit, runs):
    page = visit(f"{SHORT}&widths=1")
    scrub(page, 90)
    first, second = (page.get_by_label(n).bounding_box() for n in ("Input y", "Layer 1, unit 1"))
    middle = [(first[a] + second[a] + first["width"]) / 2 for a in "xy"]
    page.mouse.click(*middle)  # on the line between them
    expect(page.get_by_label("Weight from y", exact=True)).to_be_focused()
    before = page.evaluate(PLANE)
    changed(page, lambda: enter(page, "Weight from y", -4), "data-film")
    expect(stage(page)).to_have_attribute("data-frame", "90")
    assert page.evaluate(PLANE) != before
    other = float(page.get_by_label("Weight from x", exact=True).input_value())
    shown = page.locator(".validation b").first.inner_text()

    press(page, "Keep")
    expect(page.get_by_role("dialog")).to_contain_text(shown)
    (run,) = runs.runs()
    weights = run_model(runs.store, run).weights["linear1.weight"]
    assert weights[0].tolist() == pytest.approx([other, -4], abs=1e-4)
    press(page, "Try it")
    expect(page.locator(".lab-card[data-label]")).to_contain_text("edited")
    page.locator(".lab-plane").click(position={"x": 210, "y": 140})
    expect(page.locator(".lab-received")).to_contain_text("(3, 0)")
    go_to(page, "Activations")
    expect(page.locator("h1")).to_have_text("Activations")
    expect(page.locator(".lab-received")).to_contain_text("(3, 0)")
    go_to(page, "Playground")
    press(page, "Undo 1 edit")
    expect(page).not_to_have_url(re.compile("edits"))


def test_keep_takes_a_typed_weight_once_and_a_link_opens_at_that_moment(visit, runs):
    page = visit(f"{SHORT}&widths=1")
    scrub(page, 90)
    expect(page).to_have_url(re.compile("frame=90"))
    page.get_by_label("Layer 1, unit 1").click()
    page.get_by_label("Weight from x", exact=True).press("ControlOrMeta+a")
    page.keyboard.type("-2,5")
    page.get_by_role("button", name="Keep").dblclick(delay=60)
    expect(page.get_by_role("dialog")).to_contain_text("edited")
    settle(page)
    shown = page.locator(".validation b").first.inner_text()
    expect(page.get_by_role("dialog")).to_contain_text(shown)
    (run,) = runs.runs()
    assert run_model(runs.store, run).weights["linear1.weight"][0, 0] == -2.5
    page.reload()
    expect(stage(page)).to_have_attribute("data-frame", "90")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    expect(page.locator(".validation b").first).to_have_text(shown)


def test_the_second_network_follows_the_first_but_for_its_own_settings(visit):
    page = visit(SHORT)
    titles = page.locator(".screen .title")
    changed(page, page.get_by_text("Two networks").click)
    expect(titles).to_have_text(["A: no BatchNorm", "B: BatchNorm"])
    changed(page, lambda: choose(page, "Learning rate", "0.3"))
    changed(page, titles.first.click, "data-film")
    changed(page, lambda: choose(page, "Activation", "ReLU"))
    expect(titles.last).to_have_text("B: BatchNorm, learning rate 0.3")
    press(page, "Logit surface")
    expect(page).to_have_url(re.compile("surface=0"))
    plane = page.get_by_role("img", name="A logit's surface").first
    scrub(page, 100)
    before = page.evaluate(PLANE)
    plane.press("ArrowRight")
    page.wait_for_function(f"(before) => {PLANE} !== before", arg=before)


@pytest.mark.parametrize("phone", [False, True], ids=["mouse", "finger"])
def test_painted_points_are_learned(visit, runs, phone):
    page = visit("playground?shape=painted&epochs=30&surface=0", phone=phone)
    invitation = page.get_by_role("alert").filter(has_text="Paint at least 3")
    expect(invitation).to_be_visible()
    plane = page.get_by_role("img", name="The plane")
    touch = page.context.new_cdp_session(page)

    def stroke(y):
        plane.scroll_into_view_if_needed()
        box = plane.bounding_box()
        places = [{"x": box["x"] + x, "y": box["y"] + y} for x in range(40, 240, 20)]
        if phone:
            for kind, place in zip(["touchStart"] + ["touchMove"] * 9, places, strict=True):
                touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [place]})
            touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        else:
            page.mouse.move(**places[0])
            page.mouse.down()
            page.mouse.move(**places[-1], steps=9)
            page.mouse.up()

    changed(page, lambda: stroke(50))
    expect(invitation).to_be_visible()
    page.get_by_label("Paint blue").click()
    changed(page, lambda: stroke(220))
    scrub(page, 159)
    expect(page.locator(".validation b").first).to_have_text("100.0%")
    press(page, "Keep")
    expect(page).to_have_url(re.compile("points_of="))
    kept = stage(page).get_attribute("data-setup")
    page.reload()
    expect(stage(page)).to_have_attribute("data-setup", kept)
    press(page, "Logit surface")
    expect(plane).to_have_count(0)
    page.get_by_label("Paint blue").click()
    expect(plane).to_be_visible()
    changed(page, lambda: plane.press("Enter"))
    press(page, "Clear")
    expect(invitation).to_be_visible()


def test_a_curve_is_fitted_and_kept_and_then_predicts(visit, runs):
    page = visit("playground?epochs=40&classes=3&features=xy&surface=0")
    changed(page, lambda: press(page, "bump"))
    expect(page.get_by_role("alert")).to_have_count(0)
    scrub(page, 159)
    expect(page.locator(".validation b").first).to_have_text(re.compile(r"R² (0\.9|1)"))
    before = page.evaluate(PLANE)
    page.get_by_label("Layer 2, unit 1").hover()
    page.wait_for_function(f"(before) => {PLANE} !== before", arg=before)
    press(page, "Keep")
    expect(page.get_by_role("dialog")).to_contain_text("Always the mean")
    press(page, "Try it")
    page.locator(".lab-plane").click(position={"x": 210, "y": 40})
    expect(page.locator(".lab-received")).to_contain_text("x = 3")


def test_what_goes_wrong_is_said(visit):
    page = visit(f"{SHORT}&convex=true&noise=%3Cb%3E&learning_rate=100")
    expect(page.locator(".lab-note.warn")).to_contain_text("make no sense: noise")
    expect(page.locator(".obstacle")).to_contain_text("tanh is not convex")
    expect(page.get_by_role("button", name="Keep")).to_be_disabled()
    changed(page, lambda: choose(page, "Activation", "linear"))
    page.get_by_test_id("stPopoverButton").click()
    changed(page, page.get_by_text("Convex", exact=True).click)
    expect(page.locator(".notice").first).to_contain_text("The loss diverged")


def test_experts_show_their_parts_and_each_ones_bowl_and_are_kept_whole(visit, runs):
    page = visit(f"{SHORT}&shape=spiral&widths=4&activation=relu&convex=true&members=3&gate=true")
    scrub(page, 159)
    expect(page.locator(".caption")).to_contain_text("the whole is not")
    expect(page.locator(".numbers b")).to_have_text(["1", "2", "3"])
    whole = page.evaluate(PLANE)
    press(page, "Expert 2")
    expect(page.locator(".network .head b")).to_have_text("Expert 2")
    assert page.evaluate(PLANE) != whole
    press(page, "Logit surface")
    expect(page.locator(".caption")).to_contain_text("Expert 2's logit is convex")
    page.reload()
    expect(page.locator(".caption")).to_contain_text("Expert 2's logit is convex")
    page.get_by_role("button", name="Layer 1, unit 1").click()
    expect(page.get_by_label("Bias", exact=True)).not_to_be_editable()
    expect(stage(page)).to_have_attribute("data-frame", "159")
    press(page, "Keep")
    wait_until(lambda: [run.status for run in runs.runs()] == ["finished"])
    assert run_model(runs.store, runs.runs()[0]).architecture.has_gate
