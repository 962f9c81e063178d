"""The private parts of Streamlit that the app leans on are still there, and do what it assumes."""

import ast
import re
import socket
import threading
from pathlib import Path

import httpx2
import streamlit as st
import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route
from streamlit.testing.v1 import AppTest
from streamlit.web.server.starlette.starlette_routes import create_upload_routes
from streamlit.web.server.starlette.starlette_server import _bind_socket

from mlp_core.ui import adapter, server
from tests.helpers import ROOT
from tests.test_server import client, run

PUBLIC = ("streamlit.components.v1", "streamlit.typing")


def test_only_the_adapter_imports_private_parts():
    files = [ROOT / "app.py", *(ROOT / "pages").glob("*.py"), *(ROOT / "mlp_core").rglob("*.py")]
    private = {
        file.name
        for file in files
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in (f"{getattr(node, 'module', '')}.{n.name}".lstrip(".") for n in node.names)
        if name.startswith("streamlit.") and not name.startswith(PUBLIC)
    }
    assert private == {"adapter.py"}


def test_a_script_knows_its_containers_and_that_it_did_not_come_by_history():
    def script():
        import streamlit as st

        from mlp_core.ui import adapter

        st.text(repr([isinstance(st.empty(), adapter.Container), adapter.came_by_history()]))

    assert AppTest.from_function(script, default_timeout=60).run().text[0].value == "[True, False]"


def test_a_connection_to_streamlits_kind_of_socket_sends_at_once():
    async def delay_is_off(_):
        (connection,) = web.server_state.connections
        accepted = connection.transport.get_extra_info("socket")
        return JSONResponse(bool(accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)))

    app = Starlette(routes=[Route("/", delay_is_off)], middleware=server.middleware())
    web = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with _bind_socket("127.0.0.1", 0, 1) as listening:
        url = f"http://127.0.0.1:{listening.getsockname()[1]}"
        (thread := threading.Thread(target=web.run, args=([listening],))).start()
        try:
            assert httpx2.get(url, trust_env=False, timeout=60).json() is True
        finally:
            web.should_exit = True
            thread.join()


def test_streamlit_takes_an_upload_that_is_vouched_for():
    class Runtime:
        def is_active_session(self, _):
            return False

    routes = create_upload_routes(Runtime(), None, "")
    app = Starlette(routes=routes, middleware=server.middleware())

    def refusal(origin):
        headers = {"Origin": origin, "Cookie": f"{adapter.XSRF_COOKIE_NAME}=stale"}
        return run(client(app).put("/_stcore/upload_file/a/b", headers=headers)).text

    assert "XSRF" in refusal("http://course")
    assert "session" in refusal("http://lab")  # the check after that one


def test_the_elements_that_styles_and_scripts_name_are_in_streamlits_page():
    ours = (file for file in (ROOT / "mlp_core/ui/web").rglob("*") if file.is_file())
    named = {n for file in ours for n in re.findall(rb'data-testid="(st\w+)"', file.read_bytes())}
    assert named
    for file in (Path(st.__file__).parent / "static").rglob("*.js"):
        named -= set(re.findall(rb"st[A-Z]\w+", file.read_bytes()))
    assert named == set()
