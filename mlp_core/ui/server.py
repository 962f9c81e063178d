"""What the app adds to Streamlit's web server."""

import gc
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from starlette.routing import Route
from streamlit import cli_util, config, url_util
from streamlit.web.server import server_util

from mlp_core.ui.inputs import pen


def routes() -> list[Route]:
    path = url_util.make_url_path(config.get_option("server.baseUrlPath"), pen.ADDRESS)
    return [Route(path, pen.answer_request, methods=["POST"], max_body_size=pen.MOST_BYTES)]


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    send_at_once()
    if not config.get_option("server.headless"):
        _open_browser()
    yield


def send_at_once() -> None:
    """By default, TCP holds a reply's body back until its head is acknowledged: 40 ms or more.

    Connections inherit the remedy from the listening socket, which Streamlit does not hand out.
    """
    for thing in gc.get_objects():
        if type(thing) is socket.socket:
            with suppress(OSError):  # it is closed, or not TCP
                thing.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)


def _open_browser() -> None:
    """Streamlit does this for a plain script, but not for an app with routes."""
    host = config.get_option("server.address") or "localhost"
    if config.is_manually_set("browser.serverAddress"):
        host = config.get_option("browser.serverAddress")
    cli_util.open_browser(server_util.get_url(server_util.get_display_address(host)))
