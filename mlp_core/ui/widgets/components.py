"""The app's few pieces of JavaScript, from ui/web, as Streamlit components."""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec
import streamlit as st
from streamlit.components.v1 import declare_component

from mlp_core.plots.base import Figure
from mlp_core.ui.widgets.markup import tag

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


def chart(figure: Figure, key: str, title: str = "", look_for: str = "") -> None:
    """A chart that updates in place, under its title and a sentence on what to look for."""
    with st.container():
        if title or look_for:
            st.html(tag("div.lab-chart-head", tag("b", title), tag("span.lab-muted", look_for)))
        data = {"figure": _encode(figure).decode(), "height": figure["layout"]["height"]}
        component("chart")(key=f"chart-{key}", data=data | {"name": key, "plotly": _plotly_url()})


def preload_charts() -> None:
    """Have the browser fetch plotly.js now, so that a run's first point need not wait for it."""
    component("chart")(key="preload", data={"plotly": _plotly_url()})


def clickable(html: str, key: str, on_pick: Callable[[str], None] | None = None) -> str | None:
    """Show HTML. Returns the data-pick of what was just clicked, after passing it to `on_pick`."""

    def picked() -> None:
        if on_pick and (value := st.session_state[key].get("pick")) is not None:
            on_pick(value)

    pick: str | None = component("clickable")(key=key, data=str(html), on_pick_change=picked).pick
    return pick


@cache
def _plotly_url() -> str:
    """Have Streamlit serve the plotly.js inside the plotly package, so that charts work offline."""
    spec = find_spec("plotly")
    assert spec is not None and spec.origin is not None
    served = declare_component("plotly", path=Path(spec.origin).parent / "package_data")
    return f"component/{served.name}/plotly.min.js"  # relative: a proxy may add a prefix
