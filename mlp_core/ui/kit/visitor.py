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

COOKIE = "mlp_lab_visitor"
COOKIE_DAYS = 365
PROXY_HEADERS = {"forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via"}


def workspace() -> Workspace:
    token = _token()
    return Workspace(Store(), hashlib.sha256(token.encode()).hexdigest() if token else LOCAL)


def cookie() -> str | None:
    """What the browser should keep. It is never in a URL, so a shared link gives no access."""
    token = _token()
    return token and f"{COOKIE}={token}; Path=/; Max-Age={COOKIE_DAYS * 86400}; SameSite=Lax"


def is_local(address: str | None, headers: Mapping[str, str]) -> bool:
    """Whether the server listens on loopback only, and this request came through no proxy."""
    given = {name.lower(): value for name, value in headers.items()}
    host = given.get("host", "localhost")
    return _is_loopback(address or "") and _is_loopback(host) and not PROXY_HEADERS & set(given)


def _is_loopback(host: str) -> bool:
    try:
        name = host if host == "::1" else urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def _token() -> str | None:
    if "visitor" not in st.session_state:
        kept = st.context.cookies.get(COOKIE, "")
        if is_local(st.get_option("server.address"), st.context.headers):
            st.session_state["visitor"] = None
        else:
            valid = re.fullmatch("[0-9a-f]{32}", kept)
            st.session_state["visitor"] = kept if valid else secrets.token_hex(16)
    token: str | None = st.session_state["visitor"]
    return token
