"""A class's server, as students reach it: by a name, on plain http, and through nginx."""

import hashlib
import re
from copy import copy
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from mlp_core import load_model
from mlp_core.runs.run import LOCAL
from mlp_core.runs.store import Store
from mlp_core.ui.cookie import NAME as COOKIE
from mlp_core.ui.cookie import for_browser
from mlp_core.ui.widgets.components import web_file
from tests.browser.conftest import PATIENCE_MS
from tests.browser.driver import CHROMIUM, QUIET, Server, draw, go_to, press, settle, upload
from tests.browser.proxy import AT_ROOT, NAME, NGINX, nginx, under_prefix
from tests.helpers import COMMAND, finish, start, wait_until
from tests.pictures import DIGITS, ink, saved

LOSS = "document.querySelector('[data-chart=loss]')?.data?.[2].x.at(-1)"
# Tabs connect, but say nothing until they all have: then none has come with a cookie.
HOLD_BACK = """{
    const send = WebSocket.prototype.send;
    const go = new Promise((resolve) => { new BroadcastChannel("go").onmessage = resolve; });
    WebSocket.prototype.send = function (message) {
        const copy = message.slice();
        window.connected = true;
        go.then(() => send.call(this, copy));
    };
}"""


@pytest.fixture(scope="module")
def browser(browser):
    names = [f"--host-resolver-rules=MAP {NAME} 127.0.0.1", "--no-proxy-server"]
    own = browser.browser_type.launch(executable_path=CHROMIUM, args=[*QUIET, *names])
    yield own
    own.close()


class ServerWithBase(Server):
    def __init__(self, home, **environment):
        self.base = environment.get("STREAMLIT_SERVER_BASE_URL_PATH", "")
        super().__init__(home, command=[*COMMAND, "serve"], **environment)

    def _answers(self):
        below = copy(self)
        below.url = f"{self.url}/{self.base}".rstrip("/")
        return Server._answers(below)


def by_name(server):
    return SimpleNamespace(url=f"http://{NAME}:{server.port}")


def owners(home):
    return [run.owner for run in Store(home).select("1")]


def test_tabs_opened_together_on_a_first_visit_share_a_workspace(browser, home):
    with Server(home) as server, browser.new_context() as context:
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(HOLD_BACK)
        tabs = [context.new_page() for _ in range(2)]
        for tab in tabs:
            tab.goto(f"{by_name(server).url}/train?preset=sprint&width=24")
        for tab in tabs:
            tab.wait_for_function("window.connected")
        assert tabs[0].evaluate("navigator.locks") is None
        assert COOKIE not in [cookie["name"] for cookie in context.cookies()]
        tabs[0].evaluate("new BroadcastChannel('go').postMessage('')")
        for tab in tabs:
            settle(tab)
        for tab in tabs:
            press(tab, "Start")
        wait_until(lambda: len(owners(home)) == 2)
        first, second = owners(home)
        assert first == second != LOCAL
        assert [run.recipe.architecture.width for run in Store(home).select("1")] == [24, 24]
        (token,) = [cookie["value"] for cookie in context.cookies() if cookie["name"] == COOKIE]
        assert hashlib.sha256(token.encode()).hexdigest() == first


def test_offers_that_arrive_at_the_same_moment_end_in_one_token(browser):
    """Tabs seldom collide within a millisecond, so here one page stands for many."""
    with browser.new_context() as context:
        context.route("**", lambda route: route.fulfill(content_type="text/html", body=""))
        page = context.new_page()
        page.clock.install()
        page.goto(f"http://{NAME}/")
        race = """async ([code, cookie, tokens]) => {
            const shell = await import(`data:text/javascript,${encodeURIComponent(code)}`);
            const offer = (token) => new Promise((resolve) => shell.default({
                data: { cookie: { ...cookie, token, agreed: false } },
                setStateValue: (_, kept) => resolve(kept.token),
            }));
            return Promise.all(tokens.map(offer));
        }"""

        def kept(digits):
            return set(
                page.evaluate(race, [web_file("shell.js"), for_browser(), [d * 32 for d in digits]])
            )

        first = kept("0123")
        assert len(first) == 1
        page.clock.fast_forward("10:00")
        assert kept("45") == first
        context.clear_cookies()  # as the next student at a shared computer would
        assert kept("6") == {"6" * 32}


@pytest.mark.parametrize("prefix", [None, "removed by nginx", "passed on"])
def test_the_app_works_behind_the_nginx_of_the_docs(visit, need, home, tmp_path, prefix):
    need(NGINX, "nginx")
    site, environment = under_prefix(prefix) if prefix else (AT_ROOT, {})
    with ServerWithBase(home, **environment) as server, nginx(tmp_path, site, server) as proxy:
        page = visit(on=proxy)
        with page.expect_response(lambda response: "/pen/" in response.url and response.ok):
            draw(page, DIGITS[7])
        expect(page.locator('[data-model="bn-5"]')).to_have_attribute("data-label", "7")
        press(page, "Upload")
        large = saved(ink(DIGITS[4]).resize((1400, 1400)).convert("RGB"), "BMP")
        assert len(large) > 5e6
        upload(page, "four.bmp", large)
        expect(page.locator('[data-model="bn-5"]')).to_have_attribute("data-label", "4")
        go_to(page, "Results")  # its charts are the first, and the address has changed since
        page.wait_for_selector(".lab-chart .main-svg")
        go_to(page, "Predict")
        expect(page.locator("h1")).to_have_text("Predict")
        page.reload()
        expect(page.locator("h1")).to_have_text("Predict")

        page.goto(f"{proxy.url}/train?preset=original&epochs=900")
        expect(page.get_by_text("private to this browser")).to_be_visible()
        press(page, "Start")
        for _ in range(2):
            page.wait_for_function(f"{LOSS} > {page.evaluate(LOSS) or 0}")
        press(page, "Stop")
        expect(page.locator(".lab-status")).to_have_attribute("data-status", "stopped")

        page.goto(f"{proxy.url}/runs?view=Download")
        with page.expect_download() as download:
            press(page, "Download the model")
        assert load_model(download.value.path()).dataset.name == "mnist"
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth)")
    assert LOCAL not in owners(home)


def test_a_proxy_that_adds_nothing_does_not_make_a_student_the_local_user(
    visit, need, home, workspace, tmp_path
):
    need(NGINX, "nginx")
    finish(workspace, start(workspace, name="the teacher's"))
    bare = re.sub("proxy_set_header (Host|X-Forwarded-For) .*", "", AT_ROOT)
    bare = bare.replace("location /", 'proxy_set_header Origin "";\n    location /')
    with Server(home) as server, nginx(tmp_path, bare, server) as proxy:
        expect(visit("runs", on=proxy).get_by_text("No runs yet")).to_be_visible()
        expect(visit("runs", on=server).locator(".legendtext")).to_contain_text("the teacher's")
