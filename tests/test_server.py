"""What the app adds to Streamlit's server: the pen's route, the cookie and opening a browser."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from streamlit import config
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.util import patch_config_options

from mlp_core.errors import LabError
from mlp_core.ui import adapter, cookie, server
from mlp_core.ui.inputs import current, pen
from mlp_core.ui.inputs.pen import Drawing, Endpoint, Pad
from tests.helpers import ROOT


@pytest.fixture(autouse=True)
def options_can_be_patched(monkeypatch):
    monkeypatch.setattr("streamlit.get_option", lambda name: config.get_option(name))


def drawing(number, strokes=1, **more):
    lines = [{"id": n + 1, "points": [[10, 10], [10, 90]]} for n in range(strokes)]
    return json.dumps({"number": number, "strokes": lines, **more})


def counting(drawing):
    return {"count": str(len(drawing.strokes))}


def run(coroutine):
    """On a thread of its own: Playwright keeps an event loop running on this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


def client(app=None):
    app = app or Starlette(routes=server.routes())
    return httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://lab")


def post(address, body):
    return run(client().post(address, content=body))


def test_each_visitor_is_answered_about_their_own_latest_drawing():
    mine, theirs = Endpoint(Pad(), counting), Endpoint(Pad(), counting)
    assert post(mine.address, drawing(7, strokes=3)).json()["parts"] == {"count": "3"}
    assert post(theirs.address, drawing(1)).json()["parts"] == {"count": "1"}
    overtaken = post(mine.address, drawing(6, strokes=2)).json()
    assert (overtaken["number"], overtaken["parts"]) == (7, {"count": "3"})


def test_taken_strokes_stay_gone_and_later_ones_stay():
    endpoint = Endpoint(Pad(), counting)
    post(endpoint.address, drawing(1, strokes=2))
    used = endpoint.pad.drawing()
    post(endpoint.address, drawing(2, strokes=3))
    endpoint.pad.take(used)
    assert post(endpoint.address, drawing(3, strokes=4)).json()["parts"] == {"count": "2"}


def test_an_endpoint_that_nobody_holds_is_gone():
    address = Endpoint(Pad(), counting).address
    assert post(address, drawing(1)).status_code == 410


def test_the_route_is_below_the_path_prefix():
    endpoint = Endpoint(Pad(), counting)
    with patch_config_options({"server.baseUrlPath": "lab"}):
        assert post(f"lab/{endpoint.address}", drawing(1)).is_success
        assert post(endpoint.address, drawing(1)).status_code == 404


@given(st.binary(max_size=40), st.integers(0, 80))
def test_a_damaged_request_is_refused_and_changes_nothing(damage, place):
    endpoint, sound = Endpoint(Pad(), counting), drawing(2).encode()
    response = post(endpoint.address, sound[:place] + damage + sound[place:])
    assert response.is_success or (response.status_code, endpoint.pad.sent) == (400, Drawing())


def test_deeply_nested_json_is_refused():
    endpoint = Endpoint(Pad(), counting)
    assert post(endpoint.address, '{"other":' + "[" * 100_000).status_code == 400


def test_a_huge_request_is_refused():
    endpoint = Endpoint(Pad(), counting)
    assert post(endpoint.address, drawing(1) + " " * pen.MOST_BYTES).status_code == 413


def test_in_a_rush_only_finished_strokes_wait_for_an_answer():
    go_on = threading.Event()
    endpoints = [Endpoint(Pad(), lambda d: go_on.wait(60) and counting(d)) for _ in range(7)]

    async def rush():
        lifted = (client().post(endpoint.address, content=drawing(1)) for endpoint in endpoints[1:])
        waiting = asyncio.gather(*lifted)
        while not all(endpoint.pad.sent.number for endpoint in endpoints[1:]):
            await asyncio.sleep(0)
        moving = await client().post(
            endpoints[0].address, content=drawing(1, moving=True, urgent=False)
        )
        go_on.set()
        return [response.json()["parts"] for response in (moving, *await waiting)]

    assert run(rush()) == [None, *[{"count": "1"}] * 6]
    assert endpoints[0].pad.sent.number == 1


@pytest.mark.parametrize(
    ("error", "words"), [(LabError("<b> is gone."), "&lt;b&gt; is gone."), (KeyError(), "Reload")]
)
def test_an_error_is_an_answer_too_once_the_pen_lifts(error, words):
    def fail(_):
        raise error

    for read, view in (fail, lambda _: {}), (lambda _: None, fail):
        assert words in current._parts_for_drawing(read, view, Drawing())["refusal"]
        assert current._parts_for_drawing(read, view, Drawing(moving=True)) is None


OWN = {"Origin": "http://lab"}
FOREIGN = [
    {},
    {"Origin": "http://course"},
    {"Origin": "http://lab:8000"},
    {"Origin": "null"},
    OWN | {"Sec-Fetch-Site": "cross-site"},  # http://lab, asking https://lab
    OWN | {"Sec-Fetch-Site": "same-site"},
]


def test_the_server_sets_again_only_the_cookie_that_the_apps_own_page_shows_it():
    def set_again(headers, token="a" * 32, query=""):
        headers = headers | {"Cookie": f"{cookie.NAME}={token}"}
        response = run(client().post(f"{cookie.ADDRESS}?{query}", headers=headers))
        return response.headers.get_list("set-cookie")

    usual = f"mlp_lab_visitor={'a' * 32}; Path=/; Max-Age=31536000; SameSite=Lax"
    assert set_again(OWN) == [usual]
    assert set_again({"Sec-Fetch-Site": "same-origin"}, query="secure&framed") == [
        f"{usual}; Secure",
        usual.replace("Lax", "None; Secure; Partitioned"),
    ]
    assert set_again(OWN, token="short") == []
    assert not any(map(set_again, FOREIGN))


def test_only_the_apps_own_page_may_upload_without_streamlits_cookie():
    async def echo(request):
        return PlainTextResponse(request.headers.get("x-xsrftoken", ""))

    def is_vouched_for(headers):
        app = Starlette(routes=[Route("/", echo, methods=["PUT"])], middleware=server.middleware())
        return bool(run(client(app).put("/", headers=headers)).text)

    assert is_vouched_for(OWN)
    assert not any(map(is_vouched_for, FOREIGN))


@pytest.mark.parametrize(
    ("headless", "address", "opened"),
    [
        (False, "127.0.0.1", ["http://127.0.0.1:8599"]),
        (False, "0.0.0.0", ["http://localhost:8599"]),
        (True, "127.0.0.1", []),
    ],
)
def test_a_browser_opens_on_the_app(monkeypatch, headless, address, opened):
    async def start():
        async with server.lifespan(None):
            pass

    monkeypatch.setattr(adapter.cli_util, "open_browser", (urls := []).append)
    options = {"server.headless": headless, "server.address": address, "server.port": 8599}
    with patch_config_options(options):
        run(start())
    assert urls == opened


def test_the_app_also_runs_as_a_plain_script(monkeypatch):
    monkeypatch.setattr("mlp_core.ui.shell.ensure_workers", lambda: None)
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120).run()
    assert not app.exception
    assert [title.value for title in app.title] == ["Predict"]
