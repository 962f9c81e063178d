"""Who is looking: the one local user, or a visitor with a private workspace."""

import hashlib
import secrets
from collections.abc import Callable, Mapping
from functools import wraps
from typing import ParamSpec, TypeVar

import streamlit as st

from mlp_core.errors import LabError
from mlp_core.runs.classroom import Classroom
from mlp_core.runs.run import LOCAL
from mlp_core.runs.store import Store
from mlp_core.runs.workspace import Workspace
from mlp_core.ui import cookie, secret
from mlp_core.ui.reach import is_loopback
from mlp_core.ui.widgets.components import component
from mlp_core.ui.widgets.markup import tag, warn

STORES_NOTHING = "Your browser lets MLP Lab store nothing here, so a reload loses your work."
PROXY_HEADERS = {"forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via"}

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def workspace() -> Workspace:
    token = _token()
    return Workspace(Store(), hashlib.sha256(token.encode()).hexdigest() if token else LOCAL)


def is_lecturer() -> bool:
    """The one user on loopback owns the server's files anyway."""
    owner = workspace().owner
    return owner == LOCAL or Classroom(Store()).lecturers().get(owner, False)


def is_in_class() -> bool:
    return workspace().owner != LOCAL and bool(Classroom(Store()).lecturers())


def lecturers_only(action: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a callback or a fragment, which runs without the page's check, perhaps after Sign out."""

    @wraps(action)
    def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if not is_lecturer():
            raise LabError("This is for the lecturer, and this browser has been signed out.")
        return action(*args, **kwargs)

    return checked


def admit() -> None:
    """Mount shell.js, which keeps the token in a cookie: never in a URL, so a link gives no access.

    On a first visit the token is only an offer, because another tab may have been made one too.
    The page waits until the browser says which it keeps.
    """
    state, token = st.session_state, _token()
    if token:
        secret.announce()  # a server on loopback learns only now that a proxy leads to it
    agreed = not state.get("visitor-offered")
    kept = token and cookie.for_browser() | {"token": token, "agreed": agreed}
    values = dict.fromkeys(("on_answer_change", "on_reconnected_change"), lambda: None)
    data = {"cookie": kept, "megabytes": st.get_option("server.maxUploadSize")}
    reply = component("shell")(key="shell", data=data, **values)
    answer = reply.answer if isinstance(reply.answer, dict) else {}
    if not agreed:
        if not cookie.is_token(answer.get("token")):
            st.stop()
        state.update({"visitor": answer["token"], "visitor-offered": False})
        if is_lecturer():
            st.rerun()  # the top bar was made for the token on offer
    if answer.get("lasts") is False:
        link = tag("a", "open it in a tab of its own", href=st.context.url, target="_blank")
        warn(STORES_NOTHING, " Allow its cookies, or ", link, ".")


def is_local(address: str | None, headers: Mapping[str, str], page: str | None) -> bool:
    """Whether the server listens on loopback only, and the browser came straight to it.

    A proxy can rewrite every header, but not the address of the page, which the browser reports.
    """
    given = {name.lower(): value for name, value in headers.items()}
    hosts = [address or "", given.get("host", "localhost")]
    hosts += [url.partition("://")[2] for url in (page, given.get("origin")) if url]
    return all(map(is_loopback, hosts)) and not PROXY_HEADERS & set(given)


def _token() -> str | None:
    state, context = st.session_state, st.context
    if "visitor" not in state:
        if is_local(st.get_option("server.address"), context.headers, context.url):
            state["visitor"] = None
        elif cookie.is_token(kept := context.cookies.get(cookie.NAME)):
            state["visitor"] = kept
        else:
            in_browser = context.url is not None  # nothing else can answer an offer
            state.update({"visitor": secrets.token_hex(16), "visitor-offered": in_browser})
    token: str | None = state["visitor"]
    return token
