"""The app's few pieces of JavaScript, from ui/web, as Streamlit components."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import streamlit as st

from mlp_core.plots.base import Figure
from mlp_core.ui.widgets import plotly_js
from mlp_core.ui.widgets.markup import heading

_encode = msgspec.json.Encoder(enc_hook=lambda array: array.tolist()).encode


@cache
def web_file(name: str) -> str:
    return (Path(__file__).parents[1] / "web" / name).read_text(encoding="utf-8")


@cache
def component(name: str, *parts: str) -> Callable[..., Any]:
    """From NAME.js, or from these files in the folder NAME. Each uses only those before it."""
    files = ["leaving", *([f"{name}/{part}" for part in parts] or [name])]
    module = "\n".join(web_file(f"{file}.js") for file in files)
    return st.components.v2.component(f"lab_{name}", js=module, isolate_styles=False)


def stylesheet(name: str) -> None:
    st.html(f"<style>{web_file(f'{name}.css')}</style>")


def chart(figure: Figure, key: str, title: str = "", look_for: str = "") -> None:
    """A chart that updates in place, under its title and a sentence on what to look for."""
    with st.container():
        if title or look_for:
            st.html(heading(title, look_for))
        data = {"figure": _encode(figure).decode(), "height": figure["layout"]["height"]}
        component("chart")(
            key=f"chart-{key}", data=data | {"name": key, "plotly": plotly_js.ADDRESS}
        )


def preload_charts(now: bool = True) -> None:
    """Have the browser load plotly.js now, or else once the visitor reaches for another page."""
    component("chart")(key=f"preload-{now}", data={"plotly": plotly_js.ADDRESS, "now": now})


def clickable(html: str, key: str, on_pick: Callable[[str], None] | None = None) -> str | None:
    """Show HTML. Returns the data-pick of what was just clicked, after passing it to `on_pick`."""
    return picker("clickable", str(html), key, on_pick)


def picker(name: str, data: str, key: str, on_pick: Callable[[str], None] | None) -> str | None:
    """Any component that reports a `pick`."""

    def picked() -> None:
        if on_pick and (value := st.session_state[key].get("pick")) is not None:
            on_pick(value)

    pick: str | None = component(name)(key=key, data=data, on_pick_change=picked).pick
    return pick
