"""A network as a small diagram."""

import base64
from itertools import pairwise, product

from mlp_core.models.architecture import Architecture
from mlp_core.plots.base import GREY, MODEL_COLOURS
from mlp_core.ui.kit.names import describe
from mlp_core.ui.widgets.markup import Html, tag

WIDTH, HEIGHT = 300, 112


def network_diagram(architecture: Architecture) -> Html:
    """A column for each layer, taller for more units. A bar before a column is its BatchNorm."""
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
        if layer in architecture.norm_layers:
            bar = {"x": x - 9, "y": top - 4, "width": 3, "height": 12 * len(column) - 4}
            parts.append(tag("rect", rx=1.5, fill=colour, opacity=0.6, **bar))
        parts += [tag("circle", cx=x, cy=y, r=4, fill=colour if layer else GREY) for _, y in column]
        parts.append(tag("text", size, x=x, y=HEIGHT - 3, text_anchor="middle", fill=GREY))
    svg = tag(
        "svg",
        *parts,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {WIDTH} {HEIGHT}",
        style="font:600 11px sans-serif",
    )
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    image = tag("img.lab-diagram", src=source, alt=f"Layers of {', '.join(map(str, sizes))} units")
    count_text = tag("b", f"{architecture.parameter_count:,} parameters. ")
    return tag("div", image, tag("p.lab-text.lab-muted", count_text, describe(architecture)))
