"""A point: clicked on the plane, or picked from the test points."""

import numpy as np
import streamlit as st

from mlp_core.data.datasets import is_available, load_split
from mlp_core.data.description import REACH, Dataset
from mlp_core.data.kinds.points import encode
from mlp_core.plots.base import POINT_COLOURS
from mlp_core.ui.inputs import Input, Source
from mlp_core.ui.inputs.picking import GALLERY
from mlp_core.ui.inputs.table import evidence, face, weights
from mlp_core.ui.kit import address, controls
from mlp_core.ui.kit.components import clickable
from mlp_core.ui.kit.markup import tag

__all__ = ["evidence", "face", "weights"]

NARROWEST_CELL = 6.0
EVIDENCE = "The bars beside them show which features"
POINTS_SHOWN = 400
SPAN = (-float(REACH), float(REACH), 0.1)


def _plane(dataset: Dataset) -> Input:
    """The sliders do by keyboard what a click does."""
    place = st.container()
    with st.container(horizontal=True, wrap=False):
        x, y = (controls.slider(name, name, SPAN, 0.0) for name in "xy")
    dots = []
    if is_available(dataset):
        inputs, labels = load_split(dataset, "train").take(slice(POINTS_SHOWN))
        dots = [
            tag("circle", cx=f"{row[0]:.2f}", cy=f"{-row[1]:.2f}", r=0.1, fill=POINT_COLOURS[label])
            for row, label in zip(inputs, labels, strict=True)
        ]
    cross = tag(
        "path", d=f"M{x - 0.4} {-y}h.8m-.4 -.4v.8", stroke="currentColor", stroke_width=0.12
    )
    box = f"{-REACH} {-REACH} {2 * REACH} {2 * REACH}"
    with place:
        clickable(
            tag("svg.lab-plane", *dots, cross, viewBox=box, data_pick="place"), "plane", _move
        )
    return Input(encode(dataset, np.array([[x, y]]))[0], None, f"the point ({x:g}, {y:g})")


def _move(shares: str) -> None:
    across, down = map(float, shares.split(","))
    address.put(x=round(REACH * (2 * across - 1), 1), y=round(REACH * (1 - 2 * down), 1))


SOURCES = {"Plane": Source(_plane, lambda _: "Click on the plane"), "Gallery": GALLERY}
