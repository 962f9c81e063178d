"""Who is looking: the one local user, or a visitor with a private workspace."""

import hashlib
import ipaddress
import re
import secrets
from collections.abc import Mapping
from urllib.parse import urlsplit

import streamlit as st

from mlp_core.runs.run import LOCAL
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from mlp_core.ui.widgets.components import component

COOKIE = "mlp_lab_visitor"
COOKIE_SECONDS = 365 * 24 * 60 * 60
PROXY_HEADERS = {"forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via"}


def workspace() -> Workspace:
    token = _token()
    return Workspace(Store(), hashlib.sha256(token.encode()).hexdigest() if token else LOCAL)


def admit() -> None:
    """Mount shell.js, which keeps the token in a cookie: never in a URL, so a link gives no access.

    On a first visit the token is only an offer, because another tab may have been made one too.
    The page waits until the browser says which it keeps.
    """
    state, token = st.session_state, _token()
    agreed = not state.get("visitor-offered")
    cookie = token and {"name": COOKIE, "token": token, "seconds": COOKIE_SECONDS, "agreed": agreed}
    values = dict.fromkeys(("on_token_change", "on_reconnected_change"), lambda: None)
    reply = component("shell")(key="shell", data={"cookie": cookie}, **values)
    if not agreed:
        if not _is_token(reply.token):
            st.stop()
        state.update({"visitor": reply.token, "visitor-offered": False})


def is_local(address: str | None, headers: Mapping[str, str], page: str | None) -> bool:
    """Whether the server listens on loopback only, and the browser came straight to it.

    A proxy can rewrite every header, but not the address of the page, which the browser reports.
    """
    given = {name.lower(): value for name, value in headers.items()}
    hosts = [address or "", given.get("host", "localhost")]
    hosts += [url.partition("://")[2] for url in (page, given.get("origin")) if url]
    return all(map(_is_loopback, hosts)) and not PROXY_HEADERS & set(given)


def _is_loopback(host: str) -> bool:
    try:
        name = host if host == "::1" else urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def _is_token(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch("[0-9a-f]{32}", value) is not None


def _token() -> str | None:
    state, context = st.session_state, st.context
    if "visitor" not in state:
        if is_local(st.get_option("server.address"), context.headers, context.url):
            state["visitor"] = None
        elif _is_token(kept := context.cookies.get(COOKIE)):
            state["visitor"] = kept
        else:
            in_browser = context.url is not None  # nothing else can answer an offer
            state.update({"visitor": secrets.token_hex(16), "visitor-offered": in_browser})
    token: str | None = state["visitor"]
    return token
