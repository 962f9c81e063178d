"""Every use of what Streamlit and its web server do not promise to keep.

tests/test_adapter.py holds each of them against the installed versions. Run it after an upgrade.
"""

import socket
from contextlib import suppress

from starlette.datastructures import MutableHeaders
from starlette.types import Receive, Scope
from streamlit import cli_util, config
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.scriptrunner_utils.script_run_context import ThreadState
from streamlit.web.server import server_util
from streamlit.web.server.starlette.starlette_app_utils import generate_xsrf_token_string
from streamlit.web.server.starlette.starlette_server_config import XSRF_COOKIE_NAME

Container = DeltaGenerator  # what st.container, st.empty and st.columns give


def came_by_history() -> bool:
    """Whether Back or Forward caused this run of the script."""
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)


def only_came_along() -> bool:
    """In a widget's callback: whether its value came with the rerun of a fragment elsewhere."""
    context = get_script_run_ctx()
    is_fragment = bool(context and context.fragment_ids_this_run)
    return is_fragment and not ThreadState.get().in_fragment_callback


def open_browser() -> None:
    """Streamlit does this for a plain script, but not for an app with routes."""
    host = config.get_option("server.address") or "localhost"
    if config.is_manually_set("browser.serverAddress"):
        host = config.get_option("browser.serverAddress")
    cli_util.open_browser(server_util.get_url(server_util.get_display_address(host)))


def send_at_once(receive: Receive) -> None:
    """By default, TCP holds a reply's body back until its head is acknowledged: 40 ms or more.

    asyncio turns that off, but not on the kind of socket that Streamlit makes. Uvicorn's `receive`
    is a method of an object that has the connection.
    """
    with suppress(AttributeError, OSError):  # another server, or the connection is closed
        connection = receive.__self__.transport.get_extra_info("socket")  # type: ignore[attr-defined]
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)


def vouch_for(scope: Scope) -> None:
    """Let a request pass Streamlit's check against forgery, which compares a cookie to a header."""
    headers, token = MutableHeaders(scope=scope), generate_xsrf_token_string()
    cookies = [*headers.getlist("cookie"), f"{XSRF_COOKIE_NAME}={token}"]  # the last one counts
    headers.update({"cookie": "; ".join(cookies), "x-xsrftoken": token})
