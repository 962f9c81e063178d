"""Ink: drawn, picked from a gallery or uploaded."""

import numpy as np

from mlp_core.data.description import Dataset
from mlp_core.data.kinds.ink import prepare, prepare_drawing
from mlp_core.ui.inputs import Input, Source
from mlp_core.ui.inputs.canvas import canvas, canvas_tools
from mlp_core.ui.inputs.picking import GALLERY
from mlp_core.ui.inputs.pixels import EVIDENCE, evidence, face, weight_picture
from mlp_core.ui.inputs.uploading import upload
from mlp_core.ui.kit import address, controls
from mlp_core.ui.kit.markup import Html
from mlp_core.ui.kit.pictures import signed_pixels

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


def _draw(dataset: Dataset) -> Input | None:
    strokes = canvas()
    return (
        Input(prepare_drawing(dataset, strokes, _centring()), None, "your drawing")
        if strokes
        else None
    )


def _invite_drawing(dataset: Dataset) -> str:
    if dataset.is_digits and dataset.out_size == 10:
        return "Draw a digit from 0 to 9, any size and anywhere"
    more = ", …" * (dataset.out_size > NAMED_AT_MOST)
    return f"Draw one of: {', '.join(dataset.classes[:NAMED_AT_MOST])}{more}"


def _upload(dataset: Dataset) -> Input | None:
    subject = f"one {_subject(dataset)}, on paper or on screen" if dataset.centred else "one thing"
    return upload(dataset, subject, prepare, _centring())


DRAW = Source(_draw, _invite_drawing, lambda dataset: canvas_tools())
UPLOAD = Source(_upload, lambda _: "Upload a picture")
SOURCES = {"Draw": DRAW, "Gallery": GALLERY, "Upload": UPLOAD}
