"""The controls for the points."""

from functools import cache

import streamlit as st

from mlp_core.data.description import REACH, Cloud
from mlp_core.data.kinds.points import FEATURES
from mlp_core.data.sources.clouds import CURVES, MOST_CLASSES, coordinates, parse_cloud, places
from mlp_core.ui.kit.regions import colours_of
from mlp_core.ui.playground.choices import change, writer
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.components import clickable
from mlp_core.ui.widgets.markup import Html, tag

SHAPES = (*MOST_CLASSES, *CURVES)
COUNTS = (60, 100, 200, 400, 600, 1000, 2000)
EXTRA_FEATURES = {key: name for key, (name, _) in list(FEATURES.items())[2:]}
DOTS_IN_THUMBNAIL = 140
BRUSH = "M-4 3C-3-5-1-4-1 0S2 4 4-3"  # a stroke, as an SVG path


def show_points(cloud: Cloud) -> None:
    def choose_shape(shape: str) -> None:
        """What the new shape has no use for goes."""
        if shape in SHAPES:
            unused = ["classes"] * (cloud.classes > MOST_CLASSES.get(shape, 2))
            unused += ["features"] * (shape in CURVES) + ["surface"] * (
                shape in (*CURVES, "painted")
            )
            change(shape=shape, balance=None, **dict.fromkeys(unused))

    buttons = (
        tag(
            "button",
            _thumbnail(shape),
            "paint" if shape == "painted" else shape,
            data_pick=shape,
            aria_pressed=str(shape == cloud.shape).lower(),
        )
        for shape in SHAPES
    )
    clickable(
        tag("div.lab-shapes", *buttons, role="group", aria_label="Shape"), "shapes", choose_shape
    )
    with st.container(key="point-sliders", gap="xsmall"):
        if cloud.shape != "painted":
            controls.slider("Noise", "noise", (0.0, 1.0, 0.05), cloud.noise, write=writer("noise"))
        controls.slider(
            "Training share",
            "train_share",
            (0.05, 0.9, 0.05),
            cloud.train_share,
            write=writer("train_share"),
            format="percent",
            help="The rest is held out: half for validation, and half for a test after Keep.",
        )
    if cloud.is_curve:
        return
    if (most := MOST_CLASSES.get(cloud.shape, 2)) > 2:
        options = range(2, most + 1)
        controls.segments(
            "Classes", "classes", options, 2, write=writer("classes"), width="stretch"
        )
    features = list(cloud.features)
    st.pills(
        "Extra inputs",
        EXTRA_FEATURES,
        selection_mode="multi",
        default=features,
        format_func=EXTRA_FEATURES.__getitem__,
        help="The network always gets x and y. The right extra input can save it a layer.",
        **controls.bind(
            "features", features, EXTRA_FEATURES, lambda new: change(features=new or None)
        ),
    )


def show_count(cloud: Cloud) -> None:
    """For the fold with the other settings that a beginner can do without."""
    if cloud.shape != "painted":
        counts = sorted({*COUNTS, cloud.count})
        controls.dropdown("Points", "count", counts, cloud.count, write=writer("count"))
        span, seed = (0, 2**32 - 1, 1), cloud.seed
        controls.number(
            "Seed of the points", "points_seed", span, seed, write=writer("points_seed")
        )


@cache
def _thumbnail(shape: str) -> Html:
    if shape == "painted":
        paths = [tag("path", d=BRUSH, stroke="currentColor")]
    else:
        cloud = {"shape": shape, "count": 2 * DOTS_IN_THUMBNAIL, "noise": 0}
        points = places(parse_cloud(cloud))[0]
        xy, colours = coordinates(points), colours_of(points)
        paths = [
            tag("path", d="".join(f"M{x:.1f} {-y:.1f}h0" for x, y in xy[colours == c]), stroke=c)
            for c in dict.fromkeys(colours.tolist())
        ]
    return tag(
        "svg", *paths, viewBox=f"{-REACH} {-REACH} {2 * REACH} {2 * REACH}", aria_hidden="true"
    )
