"""The address to join, for a projector."""

from urllib.parse import urlsplit

import segno
import streamlit as st

from mlp_core.runs.classroom import Classroom
from mlp_core.runs.run import LOCAL
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.reach import is_loopback, own_address
from mlp_core.ui.widgets.errors import attempt, show_refusal
from mlp_core.ui.widgets.markup import note, tag, text

CLOUD_FRAME = "~/+/"  # Streamlit Community Cloud's own page frames the app from here
ALONE = (
    "Only this computer can reach this server. For a class, start it with "
    "“mlp-lab serve --host 0.0.0.0”, and open the link that it prints. What you share stays."
)


def address_to_join(page: str) -> str:
    """The lecturer's own way here, unless that works on the server's computer alone."""
    parts = urlsplit(page)
    if not page or is_loopback(parts.netloc):
        return own_address()
    folder = parts.path.rstrip("/").removesuffix("class").removesuffix(CLOUD_FRAME)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{folder or '/'}"


def qr_code(address: str) -> str:
    """Black on white in both themes, since not every camera reads the reverse."""
    return segno.make_qr(address, error="m").svg_data_uri(light="white", omitsize=True)


def show_address() -> None:
    if workspace().owner == LOCAL:
        note(ALONE)
        return
    address = address_to_join(st.context.url or "")
    words = tag(
        "div",
        tag("span.lab-muted", "Scan the code, or open"),
        tag("b", address.removeprefix("http://").rstrip("/")),
        tag("p", "You need no account. Your work is private, but for what you hand in."),
    )
    st.html(
        tag("div.lab-join", tag("img", src=qr_code(address), alt=f"QR code of {address}"), words)
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        text("This browser is the lecturer's. Sign out if others will use it.", muted=True)
        st.button("Sign out", on_click=attempt, args=("sign out", _sign_out))
    show_refusal("sign out")


def _sign_out() -> None:
    Classroom(workspace().store).dismiss(workspace().owner)
