"""What the visitor has set up: the address, and the points that they painted."""

from collections.abc import Callable

import streamlit as st

from mlp_core.ui.playground.links import POINTS, PREFIXES, RARE, SETTINGS, Setup, read_link
from mlp_core.ui.widgets import address

NETWORK = (*SETTINGS, *RARE, "edits")
SECOND = tuple(PREFIXES[1] + name for name in NETWORK)
NAMES = (*POINTS, *NETWORK, *SECOND, "compare", "side", "surface")


def query() -> dict[str, str]:
    return {name: text for name in NAMES if (text := address.get(name)) is not None}


def setup() -> Setup:
    return read_link(query(), st.session_state.get("painted", ()))


def side() -> int:
    """Which of two networks the diagram shows and the settings change."""
    return int(address.get("compare") == "true" and address.get("side") == "B")


def change(**choices: object) -> None:
    """Training starts again, so weights that were set by hand go. The second's leave the first."""
    only_second = bool(choices) and all(name in SECOND for name in choices)
    address.put(**{f"{prefix}edits": None for prefix in PREFIXES[only_second:]}, **choices)


def writer(name: str) -> Callable[[object], None]:
    """For the `write` of a control."""
    return lambda value: change(**{name: value})
