"""The input being looked at. What is chosen on one page is the input on the others too."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from typing import NamedTuple

import streamlit as st

from mlp_core.data.description import Dataset
from mlp_core.errors import LabError
from mlp_core.ui.inputs import Input, Source, label_text, look_of
from mlp_core.ui.inputs.camera import frame_input
from mlp_core.ui.inputs.ink import DRAW, drawing_reader
from mlp_core.ui.inputs.number import boxes, digit_buttons
from mlp_core.ui.inputs.pen import Drawing, Parts
from mlp_core.ui.inputs.picking import example
from mlp_core.ui.inputs.relay import answer_pen, fill_slots, reply_to_blank, slot
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.components import stylesheet
from mlp_core.ui.widgets.errors import words_for
from mlp_core.ui.widgets.markup import Html, tag, warn
from mlp_core.ui.widgets.pictures import stored_picture

View = Callable[[Input | None], Parts]  # it may not call Streamlit: see pen.py


class Offer(NamedTuple):
    source: Source
    place: AbstractContextManager[object]  # for the controls that reading it shows


def offer_source(dataset: Dataset) -> Offer:
    """Draw, Gallery and so on, and below them the chosen one's controls."""
    sources = look_of(dataset).SOURCES
    look = {"label_visibility": "collapsed", "width": "stretch"}
    name = controls.segments("Input", "input", list(sources), next(iter(sources)), **look)
    source = sources[name]
    place = nullcontext() if source is DRAW or source.frames else st.container(gap="xsmall")
    stylesheet("inputs")
    source.tools()
    slot("refusal")
    return Offer(source, place)


def follow_input(
    dataset: Dataset, offer: Offer, view: View, below: Callable[[], None] = lambda: None
) -> None:
    """Keep the page's slots filled with what `view` gives for the input.

    `below` adds to the source's controls, and is run again with them.
    Call it outside any columns: Streamlit copies all containers round a fragment for each rerun.
    """

    def read() -> Input | None:
        st.session_state.pop("given", None)
        chosen = offer.source.read(dataset)
        st.session_state["given"] = dataset, offer.source, chosen
        return chosen

    @st.fragment  # a new input reruns only this
    def answer() -> None:
        fill_slots(_parts(read, view))
        below()

    if offer.source is DRAW:
        answer_pen(partial(_parts_for_drawing, drawing_reader(dataset), view))
        with suppress(LabError):  # the answer has said it
            reply_to_blank(view(None))
    elif offer.source.frames:
        see = partial(frame_input, offer.source.frames(dataset))
        answer_pen(lambda sent: _parts(partial(see, sent), view), "camera")
    else:
        with offer.place:
            answer()


def _parts_for_drawing(
    read: Callable[[Drawing], Input | None], view: View, drawing: Drawing
) -> Parts | None:
    parts = _parts(partial(read, drawing), view)
    return None if drawing.moving and "refusal" in parts else parts  # it may yet become something


def _parts(read: Callable[[], Input | None], view: View) -> Parts:
    """An error is a part too, or the pen would wait in vain."""
    chosen, parts = None, {}
    try:
        chosen = read()
    except Exception as error:
        parts["refusal"] = _refusal(error)
    if chosen and chosen.number:
        parts["boxes"] = boxes(chosen.number)
    try:
        return parts | view(chosen)
    except Exception as error:
        return {"refusal": _refusal(error)}


def _refusal(error: Exception) -> Html:
    return tag("div.lab-note.warn", words_for(error), role="alert")


def _source(dataset: Dataset) -> Source:
    sources = look_of(dataset).SOURCES
    return sources.get(address.get("input") or "", next(iter(sources.values())))


def given_input(dataset: Dataset) -> Input | None:
    """What was last chosen for this data set."""
    source = _source(dataset)
    if source.recall:
        return source.recall(dataset)
    if source is DRAW or source.frames:  # its last stroke may have come with the change of page
        try:
            return source.read(dataset)
        except LabError:
            return None
    made_for, made_by, chosen = st.session_state.get("given", (dataset, None, None))
    suits = made_by is source and made_for.on_pixels.reads_like(dataset.on_pixels)
    return chosen.given_to(dataset) if chosen and suits else None


def stand_in(dataset: Dataset) -> Input:
    """For a visitor who has given no input."""
    first = example(dataset, 0)
    return first._replace(origin=f"{first.origin} (until you give your own)")


def current_input(dataset: Dataset) -> Input:
    """No address holds a drawing or an upload, only that there was one. Its loss is then said."""
    given, source = given_input(dataset), _source(dataset)
    if given or source.recall:
        address.put(own=None if source.recall else True)
        st.session_state["has-given"] = True
    elif st.session_state.get("has-given"):  # the visitor cleared it
        address.put(own=None)
    elif address.get("own"):
        lost = "drawing" if source is DRAW else "picture" if source.frames else "upload"
        warn(
            f"Your {lost} is gone: a reload or a link keeps none. A test {dataset.noun} stands in."
        )
    return given or stand_in(dataset)


def face_of(chosen: Input, dataset: Dataset, alt: str = "", size: int | None = None) -> Html:
    if dataset.kind == "features" and chosen.photo is not None:
        return stored_picture(chosen.photo, alt, size)
    return look_of(dataset).face(dataset, chosen.values, alt, size)


def received(
    chosen: Input,
    dataset: Dataset,
    size: int = 84,
    choosing: bool = False,
    and_pixels: bool = False,
) -> Html:
    """Exactly what the models receive, with a caption. `choosing` adds a number's other digits."""
    form = "{} × {} pixels".format(*dataset.shape) if dataset.is_pictures else "The numbers"
    if dataset.kind == "features":
        form = "The pixels or the features" if and_pixels else f"{dataset.in_size:,} features"
    name = chosen.label
    name = label_text(dataset, float(name)) if name and dataset.task == "regress" else name
    label = [] if name is None else [", labelled ", tag("b", name)]
    caption = tag("span.lab-muted", f"{form} of {chosen.origin}", *label)
    words = tag("div", tag("b", "What the models receive"), tag("br"), caption)
    face = face_of(chosen, dataset, "The model input", size)
    if chosen.number and choosing:
        face = digit_buttons(chosen.number, face)
    return tag("div.lab-row.lab-received", *[face] * (dataset.noun != "row"), words)


def show_current_input(dataset: Dataset) -> Input:
    chosen = current_input(dataset)
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        compact = "max-width:20.5rem;line-height:1.25"  # a long caption would wrap the toolbar
        st.html(tag("div", received(chosen, dataset, 56), style=compact), width="content")
        st.page_link("pages/predict.py", label="Change", icon=":material/draw:")
    return chosen
