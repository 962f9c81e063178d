"""Messages in place of tracebacks."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from mlp_core.errors import LabError
from mlp_core.ui.widgets.markup import note, warn

log = logging.getLogger(__name__)


class Untrained(LabError):
    """A page needs a model that the visitor has yet to train."""

    def __init__(self, message: str, network: str = "bn-5") -> None:
        super().__init__(message)
        self.network = network


@contextmanager
def explained() -> Iterator[None]:
    """Show what went wrong in the block, and go on after it. Also works as a decorator."""
    try:
        yield
    except Untrained as error:
        note(error)
        label, query = f"Train {error.network} on it", {"model": error.network}
        st.page_link(
            "pages/train.py", label=label, icon=":material/play_arrow:", query_params=query
        )
    except Exception as error:
        warn(words_for(error))


def words_for(error: Exception) -> str:
    """What a visitor may read of it."""
    if isinstance(error, LabError):
        return str(error)
    log.error("Unexpected error", exc_info=error)
    return "Something went wrong here. Reload the page; the server's log has the details."


def attempt(place: str, action: Callable[..., object], *arguments: object) -> None:
    """For a callback, which cannot write on the page: `show_refusal(place)` says why it failed."""
    st.session_state.pop("refusal", None)
    try:
        action(*arguments)
    except LabError as error:
        st.session_state["refusal"] = {"place": place, "text": str(error), "seen": False}


def show_refusal(place: str) -> None:
    with st.container():
        if (refusal := st.session_state.get("refusal")) and refusal["place"] == place:
            warn(refusal["text"])
            refusal["seen"] = True


def drop_seen_refusal() -> None:
    """A refusal stays while live charts update around it, and goes with the next click."""
    if st.session_state.get("refusal", {}).get("seen"):
        del st.session_state["refusal"]
