"""Messages in place of tracebacks."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from mlp_core.errors import LabError
from mlp_core.ui.markup import warn

log = logging.getLogger(__name__)


@contextmanager
def explained() -> Iterator[None]:
    """Show what went wrong in the block, and go on after it. Also works as a decorator."""
    try:
        yield
    except LabError as error:
        warn(error)
    except Exception:
        log.exception("Unexpected error")
        warn("Something went wrong here. Reload the page; the server's log has the details.")


def attempt(action: Callable[..., object], *arguments: object) -> None:
    """For a callback, which has no place on the page: `show_refusal` says why it failed."""
    st.session_state.pop("refusal", None)
    try:
        action(*arguments)
    except LabError as error:
        st.session_state["refusal"] = str(error)


def show_refusal() -> None:
    with st.container():
        if refusal := st.session_state.get("refusal"):
            warn(refusal)
