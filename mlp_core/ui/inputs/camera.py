"""The camera. The browser shows its picture, and sends frames as the pen sends strokes (pen.py).

Only the latest frame is held, and only in memory: it is the input on the other pages too.
"""

from collections.abc import Callable
from contextlib import suppress

import streamlit as st
from PIL.Image import Image

from mlp_core.data.description import Dataset
from mlp_core.data.kinds.ink.scanning.held import held_sheet
from mlp_core.data.pictures import decode
from mlp_core.errors import LabError
from mlp_core.ui.inputs import FrameReader, Input, Source
from mlp_core.ui.inputs.number import choose_symbol
from mlp_core.ui.inputs.pen import Drawing
from mlp_core.ui.inputs.relay import pad, slot
from mlp_core.ui.widgets.components import component, stylesheet
from mlp_core.ui.widgets.markup import Html, tag

ORIGIN = "the camera's picture"
PARTS = ("../asking", "stream", "recorder", "camera")
PHOTO_SIDE, WRITING_SIDE = 320, 480  # pixels, of a frame's longer side

# By the state that stream.js finds: what is the matter, and what to do.
TROUBLES = {
    "refused": (
        "The camera is blocked.",
        "Allow it with the icon beside the page's address, and in your system's privacy settings.",
    ),
    "framed": (
        "The camera is blocked.",
        "This page is inside another. Open it in a tab of its own, and allow the camera there.",
    ),
    "missing": ("No camera was found.", "Plug one in, or choose {instead} above."),
    "busy": ("The camera did not start.", "Close any other program that uses it."),
    "insecure": (
        "A camera needs HTTPS.",
        "Open the app at an https:// address, or at localhost on its own computer. Or choose "
        "{instead} above: on a phone, that can take a photo.",
    ),
}


def camera_source(
    reader: Callable[[Dataset], FrameReader],
    invitation: Callable[[Dataset], str],
    for_writing: bool = False,
) -> Source:
    def read(dataset: Dataset) -> Input | None:
        return frame_input(reader(dataset), pad("camera").sent)

    return Source(read, invitation, lambda: viewfinder(for_writing), frames=reader)


def frame_input(read: FrameReader, sent: Drawing) -> Input | None:
    """A frame that cannot be read is no mistake of the visitor's: nothing is held up yet."""
    with suppress(LabError):
        return read(decode(sent.frame))
    return None


def subject_of(dataset: Dataset, frame: Image) -> Image:
    """What then takes the way of an upload."""
    return held_sheet(frame) if dataset.kind == "ink" and dataset.centred else frame


def viewfinder(
    for_writing: bool, on_bursts: Callable[[object], None] | None = None, kept: int = 0
) -> None:
    """With `on_bursts`, it sends only what is recorded. `kept` is the id of the last such burst."""

    def recorded() -> None:
        if on_bursts and (bursts := st.session_state["camera"].get("bursts")):
            on_bursts(bursts)

    data = {
        "html": _markup(for_writing, records=bool(on_bursts)),
        "side": WRITING_SIDE if for_writing else PHOTO_SIDE,
        "kept": kept,
    }
    stylesheet("camera")
    with st.container(key="viewfinder", gap=None):
        component("camera", *PARTS)(key="camera", data=data, on_bursts_change=recorded)
        if for_writing and not on_bursts:
            slot("boxes", choose_symbol)


def _markup(for_writing: bool, records: bool) -> Html:
    """All states at once. The style sheet shows the present one."""
    instead = "Files" if records else "Upload"
    messages = [
        tag(
            "div.message",
            tag("i", "videocam_off", aria_hidden="true"),
            tag("b", matter),
            tag("span", remedy.format(instead=instead)),
            *[tag("button.retry", "Try again")] * (state != "insecure"),
            role="alert",
            data_when=state,
        )
        for state, (matter, remedy) in TROUBLES.items()
    ]
    starting = tag("i", "videocam", aria_hidden="true"), "Allow the camera if the browser asks."
    pause = (
        tag("button.pause", tag("i", icon, aria_hidden="true"), word, data_when=state)
        for state, icon, word in (("live", "pause", "Freeze"), ("frozen", "videocam", "Go on"))
    )
    return tag(
        "div.lab-camera" + ".writing" * for_writing + ".records" * records,
        tag("video", aria_label="What the camera sees", playsinline="", data_when="live"),
        tag("div.message", *starting, role="status", data_when="starting"),
        *messages,
        *([tag("output")] if records else pause),
    )
