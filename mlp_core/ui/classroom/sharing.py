"""Give the class a data set, a model or a lesson, and take it back."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from mlp_core.data.datasets import is_available
from mlp_core.data.description import Dataset
from mlp_core.data.shelf import Shelf
from mlp_core.experiments.lessons.files import add_lesson, own_lessons
from mlp_core.runs import sharing
from mlp_core.runs.run import CLASS
from mlp_core.runs.workspace import Workspace
from mlp_core.ui.kit import library
from mlp_core.ui.kit.datasets import own_data
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.visitor import lecturers_only, workspace
from mlp_core.ui.widgets.dropping import drop_box
from mlp_core.ui.widgets.errors import attempt, explained, show_refusal
from mlp_core.ui.widgets.layout import confirm
from mlp_core.ui.widgets.markup import tag, text

KEEP_BACK = (
    "The class's copy does not hold those examples. It gets a test split for practice, out of its "
    "training examples. Check hand-ins scores on yours."
)


def show_sharing() -> None:
    text("Everybody gets a copy that they can use but not change. Your own stays private.")
    parts = {"Data sets": _datasets, "Models": _models, "Lessons": _lessons}
    for column, (title, part) in zip(st.columns(3, border=True), parts.items(), strict=True):
        with column, explained():
            st.header(title, anchor=False)
            part()


def _datasets() -> None:
    store, shared = workspace().store, Shelf(CLASS).datasets()
    taken = {dataset.name for dataset in shared}
    own = {d.name: d for d in own_data().shelf.datasets() if sharing.shared_name(d) not in taken}
    if own:
        name = st.selectbox("One of your data sets", list(own))
        keep_back = st.checkbox("Keep its test split back", help=KEEP_BACK)
        _share("data set", sharing.share_dataset, store, own[name], keep_back)
    else:
        st.page_link(
            "pages/data.py", label="Add one on the Data page", query_params={"new": "true"}
        )
    show_refusal("data set")
    for dataset in shared:
        _entry(dataset.name, _about(dataset), partial(sharing.withdraw_dataset, store, dataset))


def _about(dataset: Dataset) -> str:
    kept = ", test split kept back" * sharing.keeps_test_back(dataset)
    return f"{sum(dataset.sizes):,} {dataset.noun}s{kept}"


def _models() -> None:
    shared = Workspace(workspace().store, CLASS)
    own = {c.id: c for c in library.newest(library.own(None)) if c.run and c.run.owner != CLASS}
    if own:
        chosen = st.selectbox("One of your runs", list(own), format_func=lambda key: own[key].label)
        _share("model", _share_model, own[chosen])
    else:
        st.page_link("pages/train.py", label="Train one on the Train page")
    show_refusal("model")
    for run in shared.runs():
        about = f"on {run.dataset.title}"
        if not is_available(run.dataset):
            about += ". It predicts, but Compare needs a model that trained on the class's copy"
        _entry(f"{run.tag} · {run.name}", about, partial(shared.delete, run.id))


def _share_model(choice: Choice) -> None:
    assert choice.run is not None
    sharing.share_model(workspace().store, choice.run.name, choice.model)


def _lessons() -> None:
    hint = 'Its `dataset` may be a shared one, such as "penguins (class)".'
    drop_box("A lesson's .toml file", "lesson", lecturers_only(add_lesson), hint)
    for file in own_lessons():
        _entry(file.name, "on the Lessons page", partial(file.unlink, missing_ok=True))


def _share(what: str, action: Callable[..., object], *arguments: object) -> None:
    arguments = (what, lecturers_only(action), *arguments)
    st.button(f"Share the {what}", type="primary", on_click=attempt, args=arguments)


def _entry(name: str, about: str, withdraw: Callable[[], object]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        text(tag("b", name), tag("br"), tag("span.lab-muted", about))
        if st.button("Withdraw", f"withdraw-{name}"):
            _confirm(name, withdraw)


@st.dialog("Withdraw it from the class?")
@explained()
def _confirm(name: str, withdraw: Callable[[], object]) -> None:
    text(f"The class's copy of {name} will be gone for good. Students keep their own runs.")
    confirm("Withdraw for good", lecturers_only(withdraw))
