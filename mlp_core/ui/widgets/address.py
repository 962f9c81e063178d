"""What is chosen, kept in the page's address, so that reload, Back and a copied link keep it.

The session holds the choices of all pages, and the address shows those of the open one. It is read
only when a visitor arrives: an ordinary rerun may carry an address that is already out of date.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

import streamlit as st

from mlp_core.data.sources.shipped import MNIST
from mlp_core.setting import as_text
from mlp_core.ui.adapter import came_by_history

FIRST_DATASET = MNIST.name
ON_EVERY_PAGE = re.compile(r"dataset|input|image|centre|row|x|y|c\d+")  # the data set and the input
FOR_EVERY_DATASET = ("dataset", "view", "lesson", "new", "guess", "answer", "group")
WITHOUT_DATASET = ("playground", "runs")  # pages whose choices hold whichever data set is chosen


class _Slot(NamedTuple):
    """A choice, and where it holds. An empty page or data set stands for all of them."""

    page: str
    dataset: str
    name: str


def arrive(page: str) -> None:
    """Call before the page runs. It reads the address after a new visit, Back or a link."""
    state, asked = st.session_state, st.query_params.to_dict()
    afresh = "page" not in state or came_by_history()
    linked = state.get("page") != page and asked and asked != state.get("address")
    if state.get("page") != page:
        state["page"] = page
        state.pop("refusal", None)
    if afresh or linked:
        _store({"dataset": asked.get("dataset", None if afresh else get("dataset"))})
        dropped = (name for name in _shown() if afresh or not ON_EVERY_PAGE.fullmatch(name))
        _store(dict.fromkeys(dropped) | asked)
    _publish()


def get(name: str) -> str | None:
    return _choices().get(_slot(name))


def get_list(name: str) -> list[str] | None:
    text = get(name)
    return None if text is None else list(dict.fromkeys(filter(None, text.split(","))))


def get_int(name: str, low: int, high: int, default: int) -> int:
    text = get(name) or ""
    return (
        int(text) if text.isdecimal() and len(text) < 12 and low <= int(text) <= high else default
    )


def put(**choices: object) -> None:
    """Choose on this page. None takes a choice back."""
    _store(choices)
    _publish()


def go(page: str, afresh: bool = False, **choices: object) -> None:
    """Open another page with these choices and, unless `afresh`, those that it had."""
    st.session_state["page"] = page
    if "dataset" in choices:
        _store({"dataset": choices["dataset"]})
    if afresh:
        _store(dict.fromkeys(n for n in _shown() if _slot(n).page and _slot(n).dataset))
    _store(choices)
    st.switch_page(f"pages/{page}.py", query_params=_shown())


def forget(unwanted: str) -> None:
    """Take a run or a data set that the visitor has just deleted out of every page's choices."""
    choices = _choices()
    for slot, text in list(choices.items()):
        parts = text.split(",")
        if (kept := [part for part in parts if part.partition("/")[0] != unwanted]) != parts:
            del choices[slot]
            choices |= {slot: ",".join(kept)} if kept else {}
        elif slot.dataset == unwanted:
            del choices[slot]
    _publish()


def _choices() -> dict[_Slot, str]:
    choices: dict[_Slot, str] = st.session_state.setdefault("choices", {})
    return choices


def _slot(name: str) -> _Slot:
    page = "" if ON_EVERY_PAGE.fullmatch(name) else st.session_state["page"]
    for_all = name in FOR_EVERY_DATASET or page in WITHOUT_DATASET
    return _Slot(page, "" if for_all else get("dataset") or FIRST_DATASET, name)


def _store(choices: Mapping[str, object]) -> None:
    for name in sorted(choices, key=lambda name: name != "dataset"):  # the rest depend on it
        if choices[name] is None:
            _choices().pop(_slot(name), None)
        else:
            _choices()[_slot(name)] = as_text(choices[name])


def _shown() -> dict[str, str]:
    here = {slot.name: text for slot, text in _choices().items() if slot == _slot(slot.name)}
    return dict(sorted(here.items(), key=lambda item: item[0] != "dataset"))


def _publish() -> None:
    shown = st.session_state["address"] = _shown()
    if st.query_params.to_dict() != shown:
        st.query_params.from_dict(shown)
