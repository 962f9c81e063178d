"""Choose a model or several. What is gone is said to be gone, and never replaced."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mlp_core.data.description import Dataset
from mlp_core.errors import LabError
from mlp_core.models.architecture import Architecture
from mlp_core.ui.kit import library
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.errors import Untrained, explained
from mlp_core.ui.widgets.markup import warn

GONE = "It was deleted, or it belongs to another browser or data set."
MISSING = f"The model that was chosen is not here. {GONE}"
LAST_TICKED = "last-ticked"  # in the session: a run or a search, on the Runs page


def choose_model(
    label: str,
    dataset: Dataset,
    name: str = "model",
    default: str = "bn-5",
    suits: Callable[[Architecture], bool] = lambda architecture: True,
    wanted: str = "model",
    **more: Any,
) -> Choice:
    """One of the shipped models or the visitor's own. `wanted` says in words what `suits`."""
    present = library.shipped(dataset) + library.own(dataset, [address.get(name) or ""])
    options = [choice for choice in present if _suits(choice, suits)]
    if not options:
        raise Untrained(f"{dataset.title} has no {wanted} yet.", default)
    if default not in (choice.id for choice in options):  # nothing ships for this data set
        trained = library.newest(options) or options
        alike = (choice for choice in trained if choice.run and choice.run.model == default)
        address.put(**{name: address.get(name) or next(alike, trained[0]).id})
        if name == "model":  # one that stands beside it stays
            _keep_up(name, dataset, options, limit=1)
    asked = next((choice for choice in present if choice.id == address.get(name)), None)
    why = f"{asked.label} is not the {wanted} that is needed here." if asked else MISSING
    return choose_among(label, name, options, default, why, **more)


def choose_among(
    label: str, name: str, options: list[Choice], default: str, why: str = MISSING, **more: Any
) -> Choice:
    """`why` is said if the address names none of the options."""
    choices, asked = {choice.id: choice for choice in options}, address.get(name) or default
    labels = {choice.id: choice.label for choice in options}
    controls.dropdown(label, name, labels, asked if asked in choices else None, width=380, **more)
    if asked not in choices:
        raise LabError(f"{why} Choose another.")
    return choices[asked]


def choose_models(
    label: str, name: str, options: list[Choice], default: list[Choice], limit: int
) -> list[Choice]:
    choices = {choice.id: choice for choice in options}
    if address.get(name) is None and any(choice.run for choice in default):
        address.put(**{name: [choice.id for choice in default]})  # a link keeps these
    if options:
        _keep_up(name, options[0].dataset, options, limit)
    asked = address.get_list(name)
    asked = [choice.id for choice in default] if asked is None else asked[:limit]
    present = [model_id for model_id in asked if model_id in choices]
    if options:
        labels = {choice.id: choice.label for choice in options}
        look = {"placeholder": label, "label_visibility": "collapsed"}
        controls.several(label, name, labels, present, max_selections=limit, **look)
    if present != asked:
        warn(f"A model that was chosen is not here. {GONE}")
    sound = []
    for model_id in present:
        with explained():  # a damaged run says so, and the others go on
            _ = choices[model_id].model
            sound.append(choices[model_id])
    return sound


def _keep_up(name: str, dataset: Dataset, options: list[Choice], limit: int) -> None:
    """Where own runs are chosen, one trained or ticked since the last look goes before them.

    A choice that was made since, by a click or a link, stays as it is.
    """
    key = f"looked-{st.session_state['page']}-{dataset.name}-{name}"
    trained, asked = library.newest(options), address.get_list(name) or []
    ids, ticked = {choice.id for choice in trained}, st.session_state.get(LAST_TICKED)
    known, ticked_then, before = st.session_state.get(key, (ids, ticked, asked))
    fresh = [
        c.id
        for c in trained
        if c.id not in known or (c.run and ticked != ticked_then and ticked in (c.id, c.run.entry))
    ]
    if fresh and asked == before and any(c.run and c.id in asked for c in options):
        asked = list(dict.fromkeys(fresh + asked))[:limit]
        address.put(**{name: asked})
    st.session_state[key] = known | ids, ticked, asked


def _suits(choice: Choice, suits: Callable[[Architecture], bool]) -> bool:
    try:
        return suits(choice.architecture)
    except LabError:
        return True  # a damaged upload stays in the list, and says so when it is chosen
