"""Which class a network gives each place in the plane, as a picture behind the points."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageColor

from mlp_core.data.description import REACH, Split
from mlp_core.data.sources.clouds import coordinates
from mlp_core.plots.base import POINT_COLOURS, RUN_COLOURS
from mlp_core.ui.widgets.markup import Html, tag
from mlp_core.ui.widgets.pictures import data_url, svg_url

CELLS = 96  # along each side
FAINTEST, STRONGEST = 55, 135  # the opacity, out of 255, of an unsure answer and of a sure one
_COLOURS = np.array([ImageColor.getrgb(colour) for colour in POINT_COLOURS])
CURVE_COLOUR = RUN_COLOURS[0]


def colours_of(points: Split) -> np.ndarray:
    """Each point's: that of its class or, on a curve, the same for all."""
    if points.inputs.shape[1] == 1:
        return np.full(len(points.labels), CURVE_COLOUR)
    return np.array(POINT_COLOURS)[points.labels]


def region_pixels(probabilities: Callable[[np.ndarray], np.ndarray], reach: float) -> np.ndarray:
    """RGBA, with y upwards. `probabilities` takes places shaped (N, 2)."""
    along = (np.arange(CELLS) + 0.5) / CELLS * 2 * reach - reach
    p = probabilities(np.stack(np.meshgrid(along, -along), axis=-1).reshape(-1, 2))
    chance = 1 / p.shape[1]
    sureness = np.nan_to_num((p.max(axis=1) - chance) / (1 - chance))
    opacity = FAINTEST + (STRONGEST - FAINTEST) * sureness
    pixels = np.column_stack([_COLOURS[p.argmax(axis=1)], opacity])
    return pixels.reshape(CELLS, CELLS, 4).astype(np.uint8)


def plane(*marks: Html, pixels: np.ndarray | None = None, reach: float = REACH) -> Html:
    """An SVG in the points' own units. A mark at height y is drawn at −y."""
    box = {"x": -reach, "y": -reach, "width": 2 * reach, "height": 2 * reach}
    ground = []
    if pixels is not None:
        ground = [
            tag("image", href=data_url(Image.fromarray(pixels.astype(np.uint8)), "png"), **box)
        ]
    view = " ".join(map(str, box.values()))
    return tag("svg", *ground, *marks, xmlns="http://www.w3.org/2000/svg", viewBox=view)


def plane_picture(
    points: Split, alt: str, pixels: np.ndarray | None = None, line: np.ndarray | None = None
) -> Html:
    """Points over their regions or under a line, as an image, since st.html takes no SVG."""
    dots, places, colours = [], coordinates(points), colours_of(points)
    for fill, _ in Counter(colours.tolist()).most_common():  # a rare class lies on top
        path = "".join(f"M{x:.2f} {-y:.2f}h0" for x, y in places[colours == fill])
        for colour, width in ("white", 0.34), (fill, 0.25):
            dots.append(
                tag("path", d=path, stroke=colour, stroke_width=width, stroke_linecap="round")
            )
    if line is not None:
        path = "M" + "L".join(f"{x:.2f} {-y:.2f}" for x, y in np.nan_to_num(line).clip(-99, 99))
        dots.append(tag("path", d=path, fill="none", stroke=POINT_COLOURS[0], stroke_width=0.2))
    source = svg_url(plane(*dots, pixels=pixels))
    style = "display:block;width:100%;aspect-ratio:1;border-radius:.6rem;background:var(--wash)"
    return tag("img.lab-regions", src=source, alt=alt, style=style)
