"""The page list, and what surrounds every page."""

from collections import defaultdict
from contextvars import ContextVar
from functools import cache

import streamlit as st

from mlp_core.paths import APP_ROOT, ASSETS
from mlp_core.runs.supervisor import ensure_workers
from mlp_core.training.devices import use_threads
from mlp_core.ui.inputs.relay import close_endpoint
from mlp_core.ui.kit import visitor
from mlp_core.ui.widgets import address
from mlp_core.ui.widgets.components import component, preload_charts, stylesheet
from mlp_core.ui.widgets.errors import drop_seen_refusal, explained
from mlp_core.ui.widgets.markup import text

PAGES = {  # title, icon and group in the top bar
    "predict": ("Predict", "draw", ""),
    "lessons": ("Lessons", "school", ""),
    "playground": ("Playground", "scatter_plot", ""),
    "train": ("Train", "play_circle", ""),
    "runs": ("Runs", "list_alt", ""),
    "data": ("Data", "dataset", ""),
    "batchnorm": ("BatchNorm", "tune", "Look inside"),
    "activations": ("Activations", "hub", "Look inside"),
    "convexity": ("Convexity", "line_curve", "Look inside"),
    "fool": ("Fool it", "theater_comedy", "Look inside"),
    "compare": ("Compare", "leaderboard", "Compare"),
    "results": ("Results", "science", "Compare"),
}

_in_shell = ContextVar("in_shell", default=False)


def run_app() -> None:
    _in_shell.set(True)
    _one_thread_each()
    page = _navigation()
    st.set_page_config(f"{page.title} · MLP Lab")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    stylesheet("style")
    visitor.admit()
    with st.container(key="unseen", height=1, border=False):  # or each takes a row while it loads
        component("history")(key="history")
        component("presses")(key="presses")
        preload_charts(now=False)
    drop_seen_refusal()
    close_endpoint()
    address.arrive(page.url_path or "predict")
    with explained():
        page.run()
    ensure_workers()  # last, so that it does not compete with the first page


def open_page(title: str, introduction: str) -> None:
    """Every page starts with this."""
    if not _in_shell.get():
        # A deep link to a fresh server runs the page without app.py, until st.navigation is called.
        _navigation()
        st.rerun()
    with st.container(gap="xsmall"):
        st.title(title, anchor=False)
        text(introduction)


def _navigation() -> st.Page:
    # First, or the browser would fetch the page's own icon from Google to use as the favicon.
    st.set_page_config(page_icon=str(ASSETS / "icon.svg"), layout="wide")
    groups = defaultdict(list)
    for name, (title, icon, group) in PAGES.items():
        page = st.Page(
            APP_ROOT / "pages" / f"{name}.py",
            title=title,
            icon=f":material/{icon}:",
            url_path="home" if name == "predict" else name,
            default=name == "predict",
        )
        groups[group].append(page)
    # The default page lives at /, so /predict needs a page that leads there.
    alias = st.Page(_to_predict, title="Predict", url_path="predict", visibility="hidden")
    leads = visitor.is_in_class() and visitor.is_lecturer()
    lecturers = st.Page(
        APP_ROOT / "pages" / "class.py",
        title="Class",
        icon=":material/co_present:",
        visibility="visible" if leads else "hidden",
    )
    groups[""] += [alias, lecturers]
    return st.navigation(groups, position="top")


def _to_predict() -> None:
    st.switch_page(APP_ROOT / "pages" / "predict.py", query_params=st.query_params.to_dict())


@cache
def _one_thread_each() -> None:
    """Visitors already have a thread each. Splitting their small sums further only adds waiting."""
    use_threads(1)
