"""The camera on Data and Predict, with a file in its place."""

from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect

from mlp_core.data.collection import Collection
from mlp_core.data.sources.images.forms import describe
from mlp_core.data.splits import deal
from mlp_core.models.shipped import shipped_model
from tests.browser.driver import CHROMIUM, QUIET, draw, go_to, press, settle, upload
from tests.browser.webcam import (
    Webcam,
    bursts,
    film_of,
    filmed,
    name_things,
    recognised,
    record_button,
)
from tests.pictures import DIGITS, phone_photo, side_by_side
from tests.scenes import THINGS, room, sheet

ALLOWED = {"permissions": ["camera"]}
NAME = "lab.example"
# Notes what the page asks of the camera, and the tracks that it gets.
WATCH = """() => {
    const get = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    window.tracks = [];
    navigator.mediaDevices.getUserMedia = async (wanted) => {
        window.wanted = wanted;
        const media = await get(wanted);
        tracks.push(...media.getTracks());
        await window.permission;
        return media;
    };
}"""


@pytest.fixture(scope="module")
def webcam(tmp_path_factory):
    return Webcam(tmp_path_factory.mktemp("webcam") / "camera.y4m")


@pytest.fixture(scope="module")
def with_webcam(browser, webcam):
    names = [f"--host-resolver-rules=MAP {NAME} 127.0.0.1", "--no-proxy-server"]
    own = browser.browser_type.launch(
        executable_path=CHROMIUM, args=[*QUIET, *webcam.options, *names]
    )
    yield own
    own.close()


@pytest.fixture
def look(visit, with_webcam):
    return lambda *path, **options: visit(*path, browser=with_webcam, **options)


@pytest.fixture
def things(data):
    empty = Collection.empty(describe("photo", ["ball", '<b>"book"']))
    return f"data?dataset={data.add('things', empty).name}&add=Camera"


def kept(data, name):
    return data.shelf.collection(data.shelf.get(name))


def cameras_on(page, count):
    page.wait_for_function(f"tracks.filter((t) => t.readyState === 'live').length === {count}")


def written(*digits):
    rng = np.random.default_rng(1)
    return filmed(sheet(side_by_side([DIGITS[d] for d in digits], rng), 400, rng), 1)


def has_frames(page, count):
    frames = "Number(document.querySelector('.lab-camera output').textContent.split('·').at(-1))"
    page.wait_for_function(f"{frames} >= {count}")


def test_three_things_are_recorded_trained_and_recognised(look, webcam, data):
    page = look("data", **ALLOWED)
    name_things(page)
    for take in range(3):
        for name in THINGS:
            webcam.show(page, film_of(name, take))
            record_button(page, name).dblclick()
            expect(bursts(page, name)).to_have_count(take + 1)
        if take == 0:
            expect(page.get_by_text("Record 2 more of ball, 2 more of book")).to_be_visible()
            expect(page.locator(".st-key-train-own button")).to_be_disabled()
    expect(page.get_by_text("near copies")).to_have_count(0)
    recorded = kept(data, "my things")
    assert [len(set(recorded.bursts[rows])) for rows in deal(recorded)] == [3, 3, 3]
    assert len(set(recorded.bursts)) == 9

    page.locator(".st-key-train-own button").click()
    press(page, "Try it")
    for name in THINGS:
        webcam.show(page, film_of(name, 3))
        recognised(page, name)
    assert data.shelf.get("my things") == recorded.dataset


def test_a_key_and_a_finger_record_for_as_long_as_they_hold(look, webcam, data, things):
    page = look(things, phone=True, **ALLOWED)
    sent = []
    page.on("request", lambda request: "/pen/" in request.url and sent.append(request))
    webcam.show(page, film_of("ball", 0))
    record_button(page, "ball").focus()
    page.keyboard.down("Space")
    has_frames(page, 7)
    assert kept(data, "things").counts == [0, 0]
    page.keyboard.up("Space")
    expect(bursts(page, "ball")).to_have_count(1)
    expect(record_button(page, "ball")).to_be_focused()

    webcam.show(page, film_of("book", 0))
    book = page.locator("[data-record]").last
    book.scroll_into_view_if_needed()
    box, screen = book.bounding_box(), page.context.new_cdp_session(page)
    for kind, slip in ("touchStart", 0), ("touchMove", 30):  # a finger does not keep still
        finger = {"x": box["x"] + 50, "y": box["y"] + 10 + slip}
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    has_frames(page, 7)
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(book).to_have_text('<b>"book"1 of 3 bursts')
    assert sent == []

    before = data.shelf.get("things")
    bursts(page, "ball").click()
    expect(record_button(page, "ball")).to_contain_text("0 of 3")
    press(page, "Put it back")
    expect(record_button(page, "ball")).to_contain_text("1 of 3")
    assert data.shelf.get("things").fingerprint == before.fingerprint


def test_writing_is_recorded_without_its_room_and_a_room_alone_is_not(look, webcam, data):
    data.add("marks", Collection.empty(describe("writing", ["four", "six"])))
    page = look("data?dataset=marks&add=Camera", **ALLOWED)
    webcam.show(page, [room()])
    record_button(page, "four").dispatch_event("click")  # as a screen reader does
    expect(page.get_by_role("alert")).to_contain_text("no frame showed writing")
    webcam.show(page, written(4))
    record_button(page, "four").press("Enter")
    expect(bursts(page, "four")).to_have_count(1)
    assert set(shipped_model("mnist/bn-5").predict(kept(data, "marks").stored)) == {"4"}


def test_a_number_on_paper_is_read_frozen_and_looked_into(look, webcam):
    page = look(**ALLOWED)
    draw(page, DIGITS[7])
    recognised(page, "7")
    press(page, "Camera")
    webcam.show(page, written(4, 2))
    recognised(page, "42")
    webcam.show(page, [room()])
    expect(page.get_by_text("Hold a digit on paper up")).to_be_visible()
    webcam.show(page, written(3, 5))
    recognised(page, "35")
    press(page, "Freeze")
    page.locator(".lab-boxes button").last.click()
    expect(page.locator('[data-model="bn-5"]')).to_have_attribute("data-label", "5")
    go_to(page, "BatchNorm")
    expect(page.get_by_text("digit 2 of 2 in the camera's picture")).to_be_visible()
    go_to(page, "Predict")
    webcam.put(written(6))
    press(page, "Go on")
    recognised(page, "6")
    go_to(page, "Activations")
    expect(page.locator(".lab-network")).to_be_visible()
    webcam.show(page, written(4, 2))
    expect(page.get_by_text("digit 2 of 2 in the camera's picture")).to_be_visible()
    press(page, "Draw")
    go_to(page, "Predict")
    recognised(page, "7")


def test_the_camera_is_on_only_while_its_picture_is_in_view(look):
    page = look(**ALLOWED)
    page.evaluate(WATCH)
    for leave, come_back in (
        (lambda: press(page, "Freeze"), lambda: press(page, "Go on")),
        (lambda: press(page, "Gallery"), lambda: press(page, "Camera")),
        (lambda: go_to(page, "Runs"), page.go_back),
        (lambda: hide(page, True), lambda: hide(page, False)),
    ):
        press(page, "Camera")
        cameras_on(page, 1)
        leave()
        cameras_on(page, 0)
        come_back()
        cameras_on(page, 1)
    assert page.evaluate("wanted.video.facingMode") == "environment"

    press(page, "Gallery")
    cameras_on(page, 0)
    page.evaluate("void (window.permission = new Promise((give) => (window.allow = give)))")
    press(page, "Camera")
    cameras_on(page, 1)
    press(page, "Gallery")  # while the browser is still asking
    expect(page.locator(".lab-camera")).to_have_count(0)
    page.evaluate("allow()")
    cameras_on(page, 0)


def hide(page, hidden):
    """Without a window, Chromium has no tab that is behind another."""
    page.evaluate(
        """(value) => {
            Object.defineProperty(document, "hidden", { value, configurable: true });
            document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
        }""",
        hidden,
    )


def test_a_refusal_says_what_to_do_and_a_blocked_route_only_slows_it(look, webcam):
    page = look("?input=Camera")
    expect(page.get_by_role("alert")).to_contain_text("Allow it with the icon")
    page.route("**/pen/*", lambda route: route.fulfill(status=403))
    page.context.grant_permissions(["camera"])
    webcam.put(written(6))
    press(page, "Try again")
    recognised(page, "6")


def test_without_a_camera_the_page_names_another_way(visit, things):
    page = visit(things.replace("Camera", "Files"), **ALLOWED)
    kinds = "navigator.mediaDevices.enumerateDevices().then((all) => all.map((one) => one.kind))"
    if "videoinput" in page.evaluate(kinds):
        pytest.skip("this computer has a camera")
    press(page, "Camera")
    expect(page.get_by_role("alert")).to_contain_text("Plug one in, or choose Files")


def test_over_plain_http_a_phone_still_takes_a_photo(look, server):
    plain = SimpleNamespace(url=f"http://{NAME}:{server.port}")
    page = look("?input=Camera", on=plain, phone=True)
    expect(page.get_by_role("alert")).to_contain_text("Or choose Upload above")
    press(page, "Upload")
    settle(page)
    upload(page, "image.jpg", phone_photo(DIGITS[3]))
    recognised(page, "3")
