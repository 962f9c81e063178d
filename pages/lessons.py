import streamlit as st

from mlp_core.errors import LabError
from mlp_core.experiments.lessons import lesson_files, load_lesson
from mlp_core.ui.components import clickable, preload_charts
from mlp_core.ui.errors import explained
from mlp_core.ui.layout import narrow_and_wide
from mlp_core.ui.lesson_view import show_lesson
from mlp_core.ui.markup import tag, warn
from mlp_core.ui.shell import open_page

open_page("Lessons", "One question, one click, and real training runs that answer it.")

files = lesson_files()
asked = st.query_params.get("lesson") or st.session_state.get("lesson", next(iter(files)))
st.session_state["lesson"] = st.query_params["lesson"] = name = (
    asked if asked in files else next(iter(files))
)


def title(lesson: str) -> str:
    try:
        return load_lesson(files[lesson]).title
    except LabError:
        return f"{lesson} (has a mistake)"


left, right = narrow_and_wide()
with left:
    menu = (
        tag("button", title(n), data_pick=n, aria_pressed=str(n == name).lower()) for n in files
    )
    clickable(
        tag("nav.lab-menu", *menu), "lessons", lambda picked: st.query_params.update(lesson=picked)
    )
with right, explained():
    if asked != name:
        warn("The link names a lesson that is not here. This is the first one.")
    show_lesson(load_lesson(files[name]))
preload_charts()
