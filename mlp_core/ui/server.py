"""What the app adds to Streamlit's web server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from mlp_core.ui import adapter, cookie, secret
from mlp_core.ui.inputs import pen
from mlp_core.ui.reach import base_path, is_loopback
from mlp_core.ui.widgets import plotly_js


def routes() -> list[Route]:
    base = base_path()
    return [
        Route(
            f"{base}/{pen.ADDRESS}",
            pen.answer_request,
            methods=["POST"],
            max_body_size=pen.MOST_BYTES,
        ),
        Route(f"{base}/{cookie.ADDRESS}", _renew_cookie, methods=["POST"]),
        Route(f"{base}/{plotly_js.ADDRESS}", plotly_js.answer_request),
    ]


def middleware() -> list[Middleware]:
    return [Middleware(_around)]


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    if not is_loopback(st.get_option("server.address") or ""):
        secret.announce()
    if not st.get_option("server.headless"):
        adapter.open_browser()
    yield


def _around(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        adapter.send_at_once(receive)
        # An upload must show a cookie of Streamlit's, which a frame on another site cannot keep.
        if scope.get("method") in ("PUT", "DELETE") and _is_from_own_page(Headers(scope=scope)):
            adapter.vouch_for(scope)
        await app(scope, receive, send)

    return serve


def _is_from_own_page(headers: Headers) -> bool:
    """No page can set these headers. On plain http, browsers send only the second."""
    if site := headers.get("sec-fetch-site"):
        return site == "same-origin"
    return headers.get("origin", "").partition("://")[2] == headers.get("host")


async def _renew_cookie(request: Request) -> Response:
    response = Response(status_code=HTTPStatus.NO_CONTENT)
    token, asked = request.cookies.get(cookie.NAME, ""), request.query_params
    if cookie.is_token(token) and _is_from_own_page(request.headers):
        for attributes in cookie.attributes("secure" in asked, "framed" in asked):
            response.headers.append("set-cookie", f"{cookie.NAME}={token}; {attributes}")
    return response
