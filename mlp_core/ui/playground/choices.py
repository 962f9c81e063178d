"""What the visitor has set up: the address, and the points that they painted."""

from collections.abc import Callable
from contextlib import suppress

import streamlit as st

from mlp_core.errors import LabError
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.playground.links import POINTS, PREFIXES, RARE, SETTINGS, Setup, read_link
from mlp_core.ui.widgets import address

NETWORK = (*SETTINGS, *RARE, "edits")
SECOND = tuple(PREFIXES[1] + name for name in NETWORK)
NAMES = (*POINTS, *NETWORK, *SECOND, "compare", "side", "surface", "member", "frame", "points_of")


def query() -> dict[str, str]:
    return {name: text for name in NAMES if (text := address.get(name)) is not None}


def setup() -> Setup:
    """Painted points are too many for the address, which can name a run that has them."""
    if run_id := address.get("points_of"):
        with suppress(LabError):
            if (cloud := workspace().get(run_id).dataset.cloud) and cloud.painted:
                st.session_state["painted"] = cloud.painted
    return read_link(query(), st.session_state.get("painted", ()))


def side() -> int:
    """Which of two networks the diagram shows and the settings change."""
    return int(address.get("compare") == "true" and address.get("side") == "B")


def change(**choices: object) -> None:
    """Training starts again, so weights that were set by hand go. The second's leave the first."""
    only_second = bool(choices) and all(name in SECOND for name in choices)
    address.put(
        **{f"{prefix}edits": None for prefix in PREFIXES[only_second:]}, frame=None, **choices
    )


def writer(name: str) -> Callable[[object], None]:
    """For the `write` of a control."""
    return lambda value: change(**{name: value})
