"""The pen: answers while it moves, and no stroke is lost, however slow or broken the line is."""

import json
import re

import pytest
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg

from tests.browser.driver import Server, draw, go_to, press, settle
from tests.browser.test_predict import answered, card, ink_on_canvas, says, says_nothing
from tests.helpers import finish, tiny
from tests.pictures import DIGITS

STEM, ARM, BAR = (
    [(170, 40), (170, 240)],
    [(100, 40), (75, 150), (200, 150)],
    [(40, 250), (240, 250)],
)
CONNECTION = "data-test-connection-state"


class Line:
    """Stands between a page and the server, and can hold back or drop the pen's requests."""

    def __init__(self, page):
        self.page, self.held, self.cut = page, None, False
        self.requests, self.handed_over = [], []  # by the pen's own way, and by Streamlit's
        self.advice = {}  # replaces the server's own in each reply
        page.route("**/pen/*", self._ask)
        page.route_web_socket("**/_stcore/stream", self._connect)
        page.reload()
        settle(page)
        page.wait_for_selector("canvas.upper-canvas")

    def _ask(self, route):
        self.requests.append(route.request.post_data_json)
        if self.cut:
            route.abort()
        elif self.held is None:
            self._pass_on(route)
        else:
            self.held.append(route)

    def _pass_on(self, route):
        response = route.fetch()
        route.fulfill(status=response.status, json=response.ok and response.json() | self.advice)

    def _connect(self, browser):
        self.browser, self.server, self.cut = browser, browser.connect_to_server(), False
        browser.on_message(self._up)

    def _up(self, message):
        for widget in BackMsg.FromString(message).rerun_script.widget_states.widgets:
            if widget.id.endswith("-relay"):
                self.handed_over.append(json.loads(json.loads(widget.json_value)["pen"]))
        if not self.cut:
            self.server.send(message)

    def hold(self):
        self.held, self.requests = [], []

    def release(self):
        held, self.held = self.held, None
        for route in held:
            self._pass_on(route)

    def last_drawing(self):
        """Where each stroke begins, once the page has its answer."""
        answered(self.page)
        last = max([*self.requests, *self.handed_over], key=lambda sent: sent["number"])
        assert not last["moving"]
        return [tuple(map(round, stroke["points"][0])) for stroke in last["strokes"]]


@pytest.fixture
def line(visit):
    return Line(visit())


def move_to(page, x, y):
    box = page.locator("canvas.upper-canvas").bounding_box()
    page.mouse.move(box["x"] + x, box["y"] + y, steps=3)


def test_the_cards_and_the_lit_network_follow_a_pen_that_is_still_down(visit):
    page = visit()
    for title, answer, name in (
        ("Predict", card(page), "data-label"),
        ("Activations", page.locator("[data-answer]"), "data-answer"),
    ):
        go_to(page, title)
        expect(page.locator("h1")).to_have_text(title)
        settle(page)
        press(page, "Clear")
        move_to(page, 110, 240)
        page.mouse.down()
        move_to(page, 190, 50)
        expect(answer).to_have_attribute(name, "1")
        move_to(page, 60, 50)
        expect(answer).to_have_attribute(name, "7")
        expect(page.get_by_role("alert")).to_have_count(0)
        page.mouse.up()
    expect(page.locator(".dc-toolbar")).to_be_hidden()


def test_one_request_is_under_way_and_a_stroke_just_after_clear_is_kept(line):
    page = line.page
    draw(page, DIGITS[7])
    says(page, 7)
    seven = ink_on_canvas(page)
    line.hold()
    draw(page, [BAR])
    press(page, "Clear")
    assert ink_on_canvas(page) == 0
    draw(page, DIGITS[7])
    assert len(line.requests) == 1
    line.release()
    assert line.last_drawing() == [DIGITS[7][0][0]]
    assert len(line.requests) == 2
    says(page, 7)
    assert ink_on_canvas(page) == pytest.approx(seven, rel=0.02)


def test_clear_needs_no_answer_and_an_old_one_does_not_come_back(line):
    page = line.page
    draw(page, [STEM])
    says(page, 1)
    line.hold()
    draw(page, [ARM])
    press(page, "Clear")
    says_nothing(page)
    move_to(page, 50, 50)
    page.mouse.down()  # a dot so far, to which the server says nothing
    line.release()
    answered(page)
    assert page.locator(".lab-card[data-label]").count() == 0
    page.mouse.up()
    expect(page.get_by_role("alert")).to_contain_text("only a dot")


def test_only_pen_up_skips_the_pause_that_a_crowded_server_asks_for(line):
    page = line.page
    line.advice = {"pause": 3600}
    draw(page, [STEM, BAR])
    answered(page)
    before = len(line.requests)
    press(page, "Clear")
    says_nothing(page)
    draw(page, DIGITS[7])
    says(page, 7)
    assert len(line.requests) == before + 1
    press(page, "Clear")
    go_to(page, "BatchNorm")  # which must hear of it after all
    expect(page.locator("h1")).to_have_text("BatchNorm")
    expect(page.locator(".lab-received")).to_contain_text("test image 1")


def test_a_quick_second_undo_counts(line):
    page = line.page
    draw(page, [STEM])
    says(page, 1)
    stem = ink_on_canvas(page)
    draw(page, [ARM, BAR])
    answered(page)
    line.hold()
    page.get_by_role("button", name="Undo").dblclick()
    line.release()
    assert line.last_drawing() == [STEM[0]]
    says(page, 1)
    assert ink_on_canvas(page) == pytest.approx(stem, rel=0.02)


def test_a_drawing_outlives_a_broken_line_a_new_theme_and_a_reload(line):
    page = line.page
    draw(page, [STEM])
    says(page, 1)
    line.cut = True
    draw(page, [ARM])
    line.browser.close()  # the server still holds the old session, so the page gets a new one
    says(page, 4)
    assert line.last_drawing() == [STEM[0], ARM[0]]
    four = ink_on_canvas(page)
    page.emulate_media(color_scheme="dark")
    expect(page.locator(".stApp")).to_have_css("color-scheme", "dark")
    settle(page)
    assert ink_on_canvas(page) == pytest.approx(four, rel=0.02)
    page.reload()
    says(page, 4)
    settle(page)
    assert ink_on_canvas(page) == pytest.approx(four, rel=0.02)
    page.goto(f"{page.url}?input=Draw")  # a link starts afresh
    says_nothing(page)


def test_a_lost_request_is_sent_again(line):
    line.cut = True
    with line.page.expect_event("requestfailed", lambda request: request.post_data_json["urgent"]):
        draw(line.page, [STEM])
    assert line.page.locator(".lab-card[data-label]").count() == 0
    line.cut = False
    says(line.page, 1)


def test_a_proxy_that_refuses_the_pens_requests_only_slows_it(visit):
    page = visit()
    page.route("**/pen/*", lambda route: route.fulfill(status=403))
    draw(page, [STEM, ARM])
    says(page, 4)


def test_a_drawing_and_a_gallery_outlive_their_sessions(visit, home):
    with Server(home) as first:
        page, gallery = visit(on=first), visit("?input=Gallery", on=first)
        draw(page, [STEM])
        says(page, 1)
    for tab in page, gallery:
        expect(tab.locator(".stApp")).not_to_have_attribute(CONNECTION, "CONNECTED")
    page.add_style_tag(content="[data-testid=stDialog] { display: none }")  # that it is down
    draw(page, [ARM])
    with Server(home, port=first.port):
        says(page, 4)
        expect(gallery.locator(".stApp")).to_have_attribute(CONNECTION, "CONNECTED")
        settle(gallery)
        gallery.locator('.lab-gallery [data-pick="1"]').click()
        says(gallery, 2)


def test_a_run_that_is_deleted_between_two_strokes_is_named_and_the_others_answer(visit, runs):
    run = finish(runs, runs.start([("mine", tiny())], status="paused")[0])  # or the worker takes it
    page = visit(f"?also={run.id}")
    draw(page, [STEM])
    says(page, 1)
    runs.delete(run.id)
    draw(page, [ARM])
    expect(page.locator(f'.lab-card[data-model="{run.id}"]')).to_contain_text("cannot be opened")
    says(page, 4)
    expect(page.locator(".lab-card[data-label]")).to_have_count(4)


def test_strokes_rerun_nothing_but_a_click_elsewhere_does_not_overtake_the_last(line):
    page = line.page
    draw(page, [STEM])
    says(page, 1)
    assert not line.handed_over
    line.hold()
    draw(page, [ARM])
    go_to(page, "BatchNorm")
    expect(page.locator("h1")).to_have_text("BatchNorm")
    assert len(line.handed_over[-1]["strokes"]) == 2
    line.release()
    go_to(page, "Predict")
    says(page, 4)


def test_an_answer_of_the_page_as_it_was_is_not_shown(line):
    page, small = line.page, [(20, 20), (20, 60)]
    line.hold()
    draw(page, [small])
    (route,), line.held = line.held, None
    late = {"number": route.request.post_data_json["number"], "parts": {"answers": "old news"}}
    page.get_by_text("Centre and scale the digit").click()
    expect(card(page)).to_have_attribute("data-label", re.compile(r"\d"))
    settle(page)
    page.evaluate("addEventListener('lab-parts', () => (window.seen += document.body.innerText))")
    route.fulfill(json=late | {"pause": 0})
    answered(page)
    assert "old news" not in page.evaluate("window.seen + document.body.innerText")
