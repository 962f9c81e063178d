"""The app in a frame on a course's page. To a browser, 127.0.0.1 and localhost are two sites."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from mlp_core import load_model
from mlp_core.exports import export_model
from mlp_core.ui import cookie
from tests.browser.conftest import PATIENCE_MS
from tests.browser.driver import CHROMIUM, QUIET, press, upload

COURSE, OTHER_COURSE, LAB = "course.example", "other.example", "lab.example"
NAMES = "--host-resolver-rules=MAP *.example 127.0.0.1, MAP lab.localhost 127.0.0.1"
AS_USERS_HAVE_IT = "--disable-features="  # Playwright would not keep frames' storage apart
MODEL = export_model(load_model("mnist/single-layer"), "safetensors")


@pytest.fixture(scope="module")
def with_names(browser):
    own = browser.browser_type.launch(
        executable_path=CHROMIUM, args=[*QUIET, NAMES, AS_USERS_HAVE_IT, "--no-proxy-server"]
    )
    yield own
    own.close()


@pytest.fixture
def page(with_names):
    with with_names.new_context() as context:
        context.set_default_timeout(PATIENCE_MS)
        yield context.new_page()


@pytest.fixture(scope="module")
def course_port():
    """Its page /HOST:PORT/PATH frames that address."""

    class Framing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<iframe src="http:/{self.path}" width=1200 height=680>'.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Framing) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield site.server_port
        site.shutdown()


def upload_in(frame):
    press(frame, "Upload")
    upload(frame, "mine.safetensors", MODEL)
    expect(frame.get_by_text("was added to your runs")).to_be_visible()


# Browsers trust names below localhost as they do https. On plain http a frame has no cookies.
@pytest.mark.parametrize(("lab", "has_cookie"), [("lab.localhost", True), (LAB, False)])
def test_in_a_frame_an_upload_works_and_outlives_a_reload(
    page, server, course_port, lab, has_cookie
):
    course, other = ("localhost", "127.0.0.1") if has_cookie else (COURSE, OTHER_COURSE)
    frame, runs = page.frame_locator("iframe"), f"{course_port}/{lab}:{server.port}/runs"
    page.goto(f"http://{course}:{runs}")
    upload_in(frame)
    page.clock.set_system_time(page.evaluate("Date.now() / 1000") + 3600)
    page.reload()
    expect(frame.get_by_text("mine").first).to_be_visible()
    expect(frame.get_by_text("a reload loses")).to_have_count(0)
    kept = [each for each in page.context.cookies() if each["name"] == cookie.NAME]
    assert [bool(each.get("partitionKey")) for each in kept] == [True] * has_cookie
    page.goto(f"http://{other}:{runs}")
    expect(frame.get_by_text("No runs yet")).to_be_visible()


def test_a_frame_that_can_store_nothing_leads_to_a_tab_of_its_own(page, server, course_port):
    page.add_init_script("indexedDB.open = () => { throw new DOMException('denied'); }")
    page.goto(f"http://{COURSE}:{course_port}/{LAB}:{server.port}/runs")
    upload_in(frame := page.frame_locator("iframe"))
    with page.context.expect_page() as opened:
        press(frame, "open it in a tab of its own")
    expect(opened.value.locator("h1")).to_have_text("Runs")
    expect(opened.value.get_by_text("a reload loses")).to_have_count(0)


def test_at_each_visit_the_server_sets_the_cookie_last(page, server):
    """Safari keeps such a one for longer than a week."""
    tokens = set()
    for _ in range(2):
        with page.expect_response(f"**/{cookie.ADDRESS}?*") as renewal:
            page.goto(f"http://{LAB}:{server.port}/runs")
        tokens.add(renewal.value.header_value("set-cookie").partition(";")[0])
    (kept,) = [each["value"] for each in page.context.cookies() if each["name"] == cookie.NAME]
    assert tokens == {f"{cookie.NAME}={kept}"}


def test_a_file_over_the_limit_says_why_it_is_refused(visit, tmp_path):
    with (tmp_path / "huge.png").open("wb") as file:
        file.truncate(51 * 2**20)
    page = visit("?input=Upload")
    page.locator("input[type=file]").set_input_files(tmp_path / "huge.png")
    reason = page.get_by_role("alert").filter(has_text="50")
    expect(reason).to_contain_text("or smaller")
    assert reason.bounding_box()["width"] > 100

    page.goto(page.url.partition("?")[0] + "runs?view=Check+hand-ins")  # its box empties itself
    expect(page.locator("h1")).to_have_text("Class")
    (tmp_path / "a.zip").write_bytes(b"a")
    page.locator("input[type=file]").set_input_files([tmp_path / "huge.png", tmp_path / "a.zip"])
    expect(page.get_by_text("1 hand-in:")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("larger than 50 MB: huge.png")
    press(page, "OK")
    expect(page.get_by_role("alert")).to_have_count(0)
    press(page, "Clear")
    press(page, "Clear for good")
    expect(page.get_by_text("1 hand-in:")).to_have_count(0)
