"""A point: clicked on the plane, or picked from the test points."""

from functools import lru_cache

import numpy as np
import streamlit as st
from PIL import Image, ImageDraw

from mlp_core.data.datasets import is_available, load_split
from mlp_core.data.description import REACH, Dataset, Split
from mlp_core.data.kinds.points import encode
from mlp_core.plots.base import POINT_COLOURS
from mlp_core.ui.inputs import Input, Source
from mlp_core.ui.inputs.picking import GALLERY
from mlp_core.ui.inputs.table import evidence, weights
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.components import clickable
from mlp_core.ui.widgets.markup import Html, tag
from mlp_core.ui.widgets.pictures import picture

__all__ = ["evidence", "weights"]

NARROWEST_CELL = 4.2
EVIDENCE = "The bars beside them show which features"
POINTS_SHOWN = 400
SPAN = (-float(REACH), float(REACH), 0.1)
FACE_PIXELS, RING_PIXELS = 96, 7
NIGHT = "#14161f"  # behind a face, in either theme


def face(dataset: Dataset, values: np.ndarray, alt: str = "", size: int | None = None) -> Html:
    """The point as a ring, among the training points."""
    image = _backdrop(dataset).copy()
    ImageDraw.Draw(image).circle(_pixel(values), RING_PIXELS, outline="white", width=3)
    return picture(np.asarray(image), alt or f"The point ({values[0]:.2f}, {values[1]:.2f})", size)


@lru_cache(maxsize=16)
def _backdrop(dataset: Dataset) -> Image.Image:
    image = Image.new("RGB", (FACE_PIXELS, FACE_PIXELS), NIGHT)
    pen = ImageDraw.Draw(image)
    for row, label in zip(*_training_points(dataset), strict=True):
        pen.circle(_pixel(row), 1, POINT_COLOURS[label])
    return Image.blend(image, Image.new("RGB", image.size, NIGHT), 0.4)


def _pixel(row: np.ndarray) -> tuple[float, float]:
    half = FACE_PIXELS / 2
    return half * (1 + float(row[0]) / REACH), half * (1 - float(row[1]) / REACH)


def _training_points(dataset: Dataset) -> Split:
    if not is_available(dataset):
        return Split(np.empty((0, 2)), np.empty(0, np.int64))
    return load_split(dataset, "train").take(slice(POINTS_SHOWN))


def _plane(dataset: Dataset) -> Input:
    """The sliders do by keyboard what a click does."""
    place = st.container()
    with st.container(horizontal=True, wrap=False):
        x, y = (controls.slider(name, name, SPAN, 0.0) for name in "xy")
    dots = [
        tag("circle", cx=f"{row[0]:.2f}", cy=f"{-row[1]:.2f}", r=0.1, fill=POINT_COLOURS[label])
        for row, label in zip(*_training_points(dataset), strict=True)
    ]
    hairs = tag("path", d=f"M{-REACH} {-y}H{REACH}M{x} {-REACH}V{REACH}", stroke_width=0.03)
    ring = tag("circle", cx=x, cy=-y, r=0.35, stroke_width=0.12)
    cross = tag("g", hairs, ring, stroke="currentColor", fill="none")
    box = f"{-REACH} {-REACH} {2 * REACH} {2 * REACH}"
    with place:
        st.caption("Click anywhere among the training points.")
        clickable(
            tag("svg.lab-plane", *dots, cross, viewBox=box, data_pick="place"), "plane", _move
        )
    return Input(encode(dataset, np.array([[x, y]]))[0], None, f"the point ({x:g}, {y:g})")


def _move(shares: str) -> None:
    across, down = map(float, shares.split(","))
    address.put(x=round(REACH * (2 * across - 1), 1), y=round(REACH * (1 - 2 * down), 1))


SOURCES = {"Plane": Source(_plane, lambda _: "Click on the plane"), "Gallery": GALLERY}
