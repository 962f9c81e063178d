"""A network as a small diagram."""

from itertools import pairwise, product

from mlp_core.analysis.layers import norm_of
from mlp_core.models.architecture import Architecture
from mlp_core.models.layers.residual import Residual
from mlp_core.models.network import blocks_of
from mlp_core.plots.base import GREY, MODEL_COLOURS
from mlp_core.ui.kit.descriptions import describe
from mlp_core.ui.widgets.markup import Html, tag
from mlp_core.ui.widgets.pictures import svg_url

WIDTH, HEIGHT = 300, 112


def network_diagram(architecture: Architecture) -> Html:
    """A column for each layer, taller for more units.

    A bar before a column is its normalisation, and an arc over to it is its skip.
    """
    blocks = dict(enumerate(blocks_of(architecture), start=1))
    sizes, colour = architecture.sizes, MODEL_COLOURS[architecture.model]
    columns = []
    for layer, size in enumerate(sizes):
        count = min(size, 8, max(2, size.bit_length() - 1))
        x = 18 + layer * (WIDTH - 36) / (len(sizes) - 1)
        columns.append([(x, 48 + 12 * (i - (count - 1) / 2)) for i in range(count)])
    edges = (pair for left, right in pairwise(columns) for pair in product(left, right))
    path = "".join(f"M{a[0]:.0f} {a[1]:.0f}L{b[0]:.0f} {b[1]:.0f}" for a, b in edges)
    parts = [tag("path", d=path, stroke=GREY, stroke_width=0.5, opacity=0.45)]
    for layer, (size, column) in enumerate(zip(sizes, columns, strict=True)):
        x, top = column[0]
        if isinstance(blocks.get(layer), Residual):
            span = x - columns[layer - 1][0][0]
            arc = f"M{x:.0f} {top - 5:.0f}q{-span / 2:.0f} -12 {-span:.0f} 0"
            parts.append(tag("path.skip", d=arc, fill="none", stroke=colour, stroke_width=1.5))
        if layer and norm_of(blocks[layer]):
            bar = {"x": x - 9, "y": top - 4, "width": 3, "height": 12 * len(column) - 4}
            parts.append(tag("rect", rx=1.5, fill=colour, opacity=0.6, **bar))
        parts += [tag("circle", cx=x, cy=y, r=4, fill=colour if layer else GREY) for _, y in column]
        parts.append(tag("text", size, x=x, y=HEIGHT - 3, text_anchor="middle", fill=GREY))
    if (members := architecture.members) > 1:
        parts.append(tag("text", f"× {members}", x=WIDTH, y=10, text_anchor="end", fill=colour))
    svg = tag(
        "svg",
        *parts,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 -6 {WIDTH} {HEIGHT + 6}",
        style="font:600 11px sans-serif",
    )
    alt = f"Layers of {', '.join(map(str, sizes))} units"
    image = tag("img.lab-diagram", src=svg_url(svg), alt=alt)
    count_text = tag("b", f"{architecture.name}: {architecture.parameter_count:,} parameters. ")
    return tag("div", image, tag("p.lab-text.lab-muted", count_text, describe(architecture)))
