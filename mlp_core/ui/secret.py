"""The secret that makes a browser the lecturer's.

It is in the fragment of its link, which browsers send to no server or proxy. It is never stored,
so one that was printed ends with the server that printed it.
"""

import os
import secrets
from functools import cache

import streamlit as st

from mlp_core.ui.reach import EVERYWHERE, own_address

VARIABLE = "MLP_LAB_SECRET"  # for a host whose output others can read
SHORTEST = 16

_made = secrets.token_urlsafe(16)


def is_secret(given: object) -> bool:
    """It may still be in its link."""
    text = str(given).strip().rpartition("#secret=")[2]
    return secrets.compare_digest(text.encode(errors="replace"), (_chosen() or _made).encode())


@cache
def announce() -> None:
    """Once it is known that others can reach this server."""
    if _chosen():
        words = f"To lead a class, open {own_address()}class and enter {VARIABLE}."
    else:
        words = f"The lecturer's link. Keep it to yourself: {own_address()}class#secret={_made}"
        if st.get_option("server.address") in EVERYWHERE:  # over HTTP, a camera needs localhost
            words += f"\n  On this computer: {own_address('localhost')}class#secret={_made}"
        words += "\n  Behind a proxy, put the class's address before class#secret."
        if os.environ.get(VARIABLE):
            words += f"\n  {VARIABLE} is ignored, since it has fewer than {SHORTEST} characters."
    print(f"\n  {words}\n", flush=True)


def _chosen() -> str:
    chosen = os.environ.get(VARIABLE, "").strip()
    return chosen * (len(chosen) >= SHORTEST)
