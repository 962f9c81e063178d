"""The short way from the pen to the answers, which is taken ten times a second.

Every element of a rerun costs the server and the browser time. So a stroke reruns a fragment with
one element, the relay. Its value is the browser's drawing, and its data are pieces of HTML, which
the browser puts into slots elsewhere on the page.
"""

import time
from collections.abc import Callable
from typing import Annotated

import msgspec
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from mlp_core.data.kinds.ink.drawings import as_strokes
from mlp_core.data.kinds.ink.strokes import Stroke
from mlp_core.ui.inputs.pace import Advice, Heard, Pace
from mlp_core.ui.kit.components import component
from mlp_core.ui.kit.markup import Html

Parts = dict[str, Html]  # by the name of their slot
_Coordinate = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]

_pace = Pace()
_encode = msgspec.json.Encoder(enc_hook=str).encode  # it takes no subclass of str, such as Html


class PenStroke(msgspec.Struct, frozen=True):
    id: int  # higher for each new stroke
    points: Annotated[list[tuple[_Coordinate, _Coordinate]], msgspec.Meta(min_length=1)]


class Request(msgspec.Struct, frozen=True):
    """The whole drawing, as ui/web/pen sends it."""

    number: int = 0  # higher for each new request
    strokes: list[PenStroke] = []
    moving: bool = False  # the last stroke is still being drawn
    urgent: bool = True  # a stroke has ended or was taken back; other requests keep to the pace

    def arrays(self) -> list[Stroke]:
        return as_strokes([stroke.points for stroke in self.strokes])


class _Kept(msgspec.Struct):
    """For each visitor, from page to page."""

    request: Request = Request()
    text: str = ""  # as it came
    advice: Advice = Advice()
    taken: int = 0  # the id of the last stroke that was used up

    @property
    def hurried(self) -> bool:
        return self.advice.crowded and self.request.urgent


def slot(name: str, on_pick: Callable[[str], None] | None = None) -> None:
    """The place for one part. `on_pick` gets the data-pick of what is clicked in it."""
    key = f"slot-{name}"

    def picked() -> None:
        if on_pick and (value := st.session_state[key].get("pick")) is not None:
            on_pick(value)

    component("slot")(key=key, data=name, on_pick_change=picked)


def latest_request() -> Request:
    """Without the strokes that were taken."""
    kept = _receive()
    strokes = [stroke for stroke in kept.request.strokes if stroke.id > kept.taken]
    return msgspec.structs.replace(kept.request, strokes=strokes)


def is_hurried() -> bool:
    """Whether the reply may leave out what is slow. The pen asks again, in its turn."""
    return _kept().hurried


def take_strokes() -> None:
    """Wipe the strokes that the server knows off the canvas. Any drawn since then stay."""
    kept = _receive()
    kept.taken = max([kept.taken, *(stroke.id for stroke in kept.request.strokes)])


def reply(parts: Parts | None, live: bool = True) -> None:
    """Answer the latest request. With None for `parts`, the slots keep what they show.

    Unless `live`, the pen sends only finished strokes.
    """
    kept = _receive()
    data: dict[str, object] = {"number": kept.request.number, "taken": kept.taken, "parts": parts}
    if live:
        data |= {"pause": kept.advice.pause, "hurried": kept.hurried}
    component("relay")(key="relay", data=_encode(data), on_request_change=_receive)


def reply_to_blank(parts: Parts) -> None:
    """Give the answer to an empty canvas ahead of time, so that Clear need not wait for it."""
    component("blank")(key="blank", data=_encode(parts))


def _kept() -> _Kept:
    kept: _Kept = st.session_state.setdefault("drawing", _Kept())
    return kept


def _receive() -> _Kept:
    """A rerun may carry a request that a later one has overtaken, or none."""
    kept = _kept()
    if (text := st.session_state.get("relay", {}).get("request")) and text != kept.text:
        sent, kept.text = msgspec.json.decode(text, type=Request), text
        if sent.number > kept.request.number:
            kept.request, kept.advice = sent, _advice_after(sent)
    return kept


def _advice_after(request: Request) -> Advice:
    context = get_script_run_ctx()
    visitor = context.session_id if context else ""
    return _pace.after(Heard(visitor, request.urgent, time.monotonic(), time.process_time()))
