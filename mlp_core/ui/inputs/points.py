"""A point: clicked on the plane, or picked from the test points."""

from functools import lru_cache, partial

import numpy as np
import streamlit as st
from PIL import Image, ImageDraw

from mlp_core.data.datasets import is_available, load_split
from mlp_core.data.description import REACH, Dataset
from mlp_core.data.kinds.points import encode
from mlp_core.data.sources.clouds import coordinates
from mlp_core.ui.inputs import Input, Source
from mlp_core.ui.inputs.picking import GALLERY
from mlp_core.ui.inputs.table import evidence, weights
from mlp_core.ui.kit.regions import colours_of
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
    """Among the training points: the point as a ring, or an x of a curve as a line."""
    image, place = _backdrop(dataset).copy(), values[:2].tolist()
    pen, (across, down) = ImageDraw.Draw(image), _pixel(place[0], place[-1])
    if len(place) == 1:
        pen.line([(across, 0), (across, FACE_PIXELS)], "white", width=3)
    else:
        pen.circle((across, down), RING_PIXELS, outline="white", width=3)
    return picture(np.asarray(image), alt or f"At {_named([round(v, 2) for v in place])}", size)


@lru_cache(maxsize=16)
def _backdrop(dataset: Dataset) -> Image.Image:
    image = Image.new("RGB", (FACE_PIXELS, FACE_PIXELS), NIGHT)
    pen = ImageDraw.Draw(image)
    for x, y, colour in _training_points(dataset):
        pen.circle(_pixel(x, y), 1, colour)
    return Image.blend(image, Image.new("RGB", image.size, NIGHT), 0.4)


def _pixel(x: float, y: float) -> tuple[float, float]:
    half = FACE_PIXELS / 2
    return half * (1 + x / REACH), half * (1 - y / REACH)


def _training_points(dataset: Dataset) -> list[tuple[float, float, str]]:
    if not is_available(dataset):
        return []
    points = load_split(dataset, "train").take(slice(POINTS_SHOWN))
    return list(zip(*coordinates(points).T.tolist(), colours_of(points).tolist(), strict=True))


def _axes(dataset: Dataset) -> list[str]:
    """x and y, or for a curve x."""
    return [column.name for column in dataset.columns[:2]]


def _named(place: list[float]) -> str:
    numbers = ", ".join(f"{each:zg}" for each in place)
    return f"x = {numbers}" if len(place) == 1 else f"the point ({numbers})"


def _chosen(dataset: Dataset) -> Input:
    place = [controls.within(name, SPAN, 0.0) for name in _axes(dataset)]
    return Input(encode(dataset, np.array([place]))[0], None, _named(place))


def _plane(dataset: Dataset) -> Input:
    """The sliders do by keyboard what a click does."""
    above = st.container()
    with st.container(horizontal=True, wrap=False):
        x, *heights = (controls.slider(name, name, SPAN, 0.0) for name in _axes(dataset))
    dots = [
        tag("circle", cx=f"{across:.2f}", cy=f"{-up:.2f}", r=0.1, fill=colour)
        for across, up, colour in _training_points(dataset)
    ]
    hairs = [tag("path", d=f"M{x} {-REACH}V{REACH}", stroke_width=0.03 if heights else 0.08)]
    for y in heights:
        hairs.append(tag("path", d=f"M{-REACH} {-y}H{REACH}", stroke_width=0.03))
        hairs.append(tag("circle", cx=x, cy=-y, r=0.35, stroke_width=0.12))
    cross = tag("g", *hairs, stroke="currentColor", fill="none")
    box = f"{-REACH} {-REACH} {2 * REACH} {2 * REACH}"
    plane = tag("svg.lab-plane", *dots, cross, viewBox=box, data_pick="place")
    with above:
        st.caption("Click anywhere among the training points.")
        clickable(plane, "plane", partial(_move, dataset))
    return _chosen(dataset)


def _move(dataset: Dataset, shares: str) -> None:
    across, down = map(float, shares.split(","))
    place = {"x": REACH * (2 * across - 1), "y": REACH * (1 - 2 * down)}
    address.put(**{name: round(place[name], 1) + 0 for name in _axes(dataset)})


SOURCES = {
    "Plane": Source(_plane, lambda _: "Click on the plane", recall=_chosen),
    "Gallery": GALLERY,
}
