"""Ink: drawn, picked from a gallery, uploaded or held up to the camera."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from PIL.Image import Image

from mlp_core.data.description import Dataset
from mlp_core.data.kinds.ink.drawings import as_strokes
from mlp_core.data.kinds.ink.strokes import CANVAS
from mlp_core.data.kinds.ink.symbols import symbols_in_drawing, symbols_in_picture
from mlp_core.ui.inputs import FrameReader, Input, Source
from mlp_core.ui.inputs.camera import ORIGIN, camera_source, subject_of
from mlp_core.ui.inputs.canvas import canvas
from mlp_core.ui.inputs.number import choose_symbol, chosen_symbol, one_of
from mlp_core.ui.inputs.pen import Drawing
from mlp_core.ui.inputs.picking import GALLERY
from mlp_core.ui.inputs.pixels import EVIDENCE, evidence, face, weight_picture
from mlp_core.ui.inputs.relay import pad, slot
from mlp_core.ui.inputs.uploading import upload
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.markup import Html
from mlp_core.ui.widgets.pictures import signed_pixels

__all__ = ["EVIDENCE", "evidence", "face"]

NARROWEST_CELL = 3.1
NAMED_AT_MOST = 6  # classes in an invitation


def weights(dataset: Dataset, weights: np.ndarray) -> Html:
    key = "Ink on orange raises the sum, and ink on blue lowers it."
    return weight_picture(signed_pixels(weights.reshape(dataset.shape)), key)


def centring_switch(dataset: Dataset) -> None:
    if dataset.centred:
        controls.toggle(
            f"Centre and scale the {_subject(dataset)}",
            "centre",
            True,
            help="The training images all fill a 20 × 20 box and are centred by their mass. These "
            "networks have one weight for each pixel, so a drawing of another size or in another "
            "place is a new pattern to them. Turn this off and draw small, in a corner.",
        )


def _subject(dataset: Dataset) -> str:
    return "digit" if dataset.is_digits else "symbol"


def _centring() -> bool:
    return address.get("centre") != "false"


def drawing_reader(dataset: Dataset, centre: bool = False) -> Callable[[Drawing], Input | None]:
    """With the visitor's choices as they are now. `centre` overrules the switch."""
    return partial(_read_drawing, dataset, centre or _centring(), chosen_symbol())


def _read_drawing(
    dataset: Dataset, centre: bool, pick: str | None, drawing: Drawing
) -> Input | None:
    """Of several digits, the one that was drawn last, until another is chosen."""
    if not (strokes := as_strokes([stroke.points for stroke in drawing.strokes])):
        return None
    symbols = symbols_in_drawing(dataset, strokes, centre)
    pen = (strokes[-1].mean(axis=0) / CANVAS).tolist()
    boxes = (symbol.box for symbol in symbols)
    middles = [((box.left + box.right) / 2, (box.top + box.bottom) / 2) for box in boxes]
    last = min(range(len(symbols)), key=lambda place: math.dist(middles[place], pen))
    chosen = one_of(symbols, pick, drawing.strokes[-1].id, "your drawing", last)
    return chosen._replace(moving=drawing.moving)


def _invite_drawing(dataset: Dataset) -> str:
    if dataset.is_digits and dataset.out_size == 10:
        return "Draw a digit or a number, any size and anywhere"
    more = ", …" * (dataset.out_size > NAMED_AT_MOST)
    return f"Draw one of: {', '.join(dataset.classes[:NAMED_AT_MOST])}{more}"


def _upload(dataset: Dataset) -> Input | None:
    written = "a digit or a number" if dataset.is_digits else "one symbol"
    subject = f"{written}, on paper or on screen" if dataset.centred else "one thing"
    if not (uploaded := upload(dataset, subject, symbols_in_picture, _centring())):
        return None
    kept, symbols = uploaded
    chosen = one_of(symbols, chosen_symbol(), kept.file_id, kept.name)
    return chosen._replace(number=chosen.number and chosen.number._replace(ground=kept.preview))


def _frame_reader(dataset: Dataset) -> FrameReader:
    centre, pick = _centring(), chosen_symbol()

    def read(frame: Image) -> Input:
        symbols = symbols_in_picture(dataset, subject_of(dataset, frame), centre)
        return one_of(symbols, pick, "camera", ORIGIN)

    return read


def _invite_sheet(dataset: Dataset) -> str:
    what = f"a {_subject(dataset)} on paper" if dataset.centred else "something"
    return f"Hold {what} up to the camera, in the middle"


CAMERA = camera_source(_frame_reader, _invite_sheet, for_writing=True)
DRAW = Source(lambda dataset: drawing_reader(dataset)(pad().drawing()), _invite_drawing, canvas)
UPLOAD = Source(_upload, lambda _: "Upload a picture", lambda: slot("boxes", choose_symbol))
SOURCES = {"Draw": DRAW, "Gallery": GALLERY, "Upload": UPLOAD, "Camera": CAMERA}
