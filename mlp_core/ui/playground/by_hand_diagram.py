"""The network with the numbers that are known so far, and the points that it can be given."""

import math

from mlp_core.analysis.worked_step import Parameter, WorkedStep
from mlp_core.data.description import Split
from mlp_core.models.tasks import softmax
from mlp_core.plots.base import NEGATIVE, POINT_COLOURS, POSITIVE
from mlp_core.ui.kit.regions import plane, region_pixels
from mlp_core.ui.playground.by_hand_lines import number, parameter_name, unit_name
from mlp_core.ui.playground.by_hand_state import Stage, Unit, pick_text
from mlp_core.ui.widgets.markup import Html, tag

# In pixels, for a diagram at its full size.
HEIGHT, ROW, INPUT_WIDTH, BOX_WIDTH, BOX_HEIGHT, LINE = 376, 122, 52, 86, 78, 18
GAP, NARROW_GAP, PILL_WIDTH, PILL_HEIGHT = 144, 126, 52, 19
PILL_PLACE = 0.23  # of the way along an edge. Here the labels of crossing edges lie apart
REACH, TICK_INSET = 2.0, 0.08  # in the points' own units
UNKNOWN = "?"


def diagram(step: WorkedStep, stage: Stage, picked: Parameter | Unit | None) -> Html:
    """An edge has its weight at its start, and at its end the gradient or the new weight."""
    sizes = step.architecture.sizes
    gap = GAP if step.last == 2 else NARROW_GAP
    lefts = [0, *(INPUT_WIDTH + gap + i * (BOX_WIDTH + gap) for i in range(step.last))]

    def height(layer: int, unit: int) -> float:
        spread = ROW if sizes[layer] > 2 else 1.5 * ROW
        return (HEIGHT + PILL_HEIGHT) / 2 + spread * (unit - (sizes[layer] - 1) / 2)

    edges, labels = [], []
    boxes = [_input(step, unit, height(0, unit)) for unit in range(sizes[0])]
    for layer in range(1, step.last + 1):
        for unit in range(sizes[layer]):
            x, y = lefts[layer], height(layer, unit)
            boxes.append(_box(step, stage, Unit(layer, unit), picked, x, y))
            for parameter in step.parameters(layer, unit):
                if parameter.source is None:
                    top = y - (BOX_HEIGHT + PILL_HEIGHT) / 2 - 2
                    places = [
                        (x + BOX_WIDTH / 2 + side * (PILL_WIDTH / 2 + 1), top) for side in (-1, 1)
                    ]
                else:
                    start = height(layer - 1, parameter.source)
                    edges.append(_edge(step, parameter, picked, f"M{x - gap} {start}L{x} {y}"))
                    shares = PILL_PLACE, 1 - PILL_PLACE
                    places = [(x - gap * (1 - t), start + t * (y - start)) for t in shares]
                labels.append(_pills(step, stage, parameter, picked, places))
    width = lefts[-1] + BOX_WIDTH + 14
    style = f"--width:{width}px"
    return tag("svg", *edges, *boxes, *labels, viewBox=f"-2 0 {width} {HEIGHT}", style=style)


def points_map(step: WorkedStep, stage: Stage, points: Split, chosen: int) -> Html:
    """The regions move with the update."""
    weights = step.updated if stage.updated else step.weights
    numbered = enumerate(zip(*points, strict=True))  # the chosen one is drawn last, on top
    dots = (
        tag(
            "circle",
            cx=x,
            cy=-y,
            r=0.16 if place == chosen else 0.1,
            fill=POINT_COLOURS[label],
            **_button(f"point-{place}", f"The point ({x:g}, {y:g})", place == chosen),
        )
        for place, ((x, y), label) in sorted(numbered, key=lambda item: item[0] == chosen)
    )
    pixels = region_pixels(lambda places: softmax(step.logits(places, weights)), REACH)
    return plane(*_ticks(), *dots, pixels=pixels, reach=REACH)


def _ticks() -> list[Html]:
    """Along the bottom and the left edge, with each axis's name at its end."""
    edge, marks = REACH - TICK_INSET, [(-1.0, "−1"), (0.0, "0"), (1.0, "1")]
    across = [*marks, (edge - TICK_INSET, "x")]
    up = [*marks, (edge - 2 * TICK_INSET, "y")]
    return [
        *(tag("text", name, x=x, y=edge, text_anchor="middle") for x, name in across),
        *(tag("text", name, x=-edge, y=-y, dominant_baseline="middle") for y, name in up),
    ]


def _input(step: WorkedStep, unit: int, y: float) -> Html:
    middle = {"x": INPUT_WIDTH / 2, "text_anchor": "middle"}
    return tag(
        "g.unit",
        tag("rect", y=y - 23, width=INPUT_WIDTH, height=46, rx=8),
        tag("text.name", unit_name(step, 0, unit), y=y - 5, **middle),
        tag("text", number(step.point[unit]), y=y + 14, **middle),
    )


def _box(step: WorkedStep, stage: Stage, at: Unit, picked: object, x: float, y: float) -> Html:
    layer, unit = at
    name, top, is_output = unit_name(step, layer, unit), y - BOX_HEIGHT / 2, layer == step.last
    rows = [
        ("z", step.sums(layer), stage.has_output(layer)),
        ("p" if is_output else "a", step.outputs(layer), stage.has_output(layer)),
        ("δ", step.deltas(layer), stage.has_delta(layer)),
    ]
    colour = f"fill:{POINT_COLOURS[unit]}" if is_output else None
    title = name + " ✓" * (is_output and unit == step.label)
    texts = [
        tag("text.name", title, x=x + BOX_WIDTH / 2, y=top + 16, text_anchor="middle", style=colour)
    ]
    for row, (symbol, values, is_known) in enumerate(rows, start=1):
        kind = "text.unknown" if not is_known else "text.back" if symbol == "δ" else "text"
        shown, line = number(values[unit]) if is_known else UNKNOWN, top + 16 + row * LINE
        value = {"x": x + BOX_WIDTH - 8, "text_anchor": "end", "data_value": f"{symbol}-{name}"}
        texts += [tag(kind, symbol, x=x + 8, y=line), tag(kind, shown, y=line, **value)]
    is_new = stage.presses in (layer, 2 * stage.layers + 1 - layer)
    frame = tag("rect", x=x, y=top, width=BOX_WIDTH, height=BOX_HEIGHT, rx=8)
    button = _button(pick_text(at), f"Unit {name}", at == picked)
    return tag("g.unit.new" if is_new else "g.unit", frame, *texts, **button)


def _edge(step: WorkedStep, parameter: Parameter, picked: object, path: str) -> Html:
    weight = step.value(parameter)
    return tag(
        "path.edge.picked" if parameter == picked else "path.edge",
        d=path,
        stroke=POSITIVE if weight > 0 else NEGATIVE if weight < 0 else "currentColor",
        stroke_width=f"{1 + 4 * math.tanh(abs(weight) / 2):.1f}",
        data_pick=pick_text(parameter),
    )


def _pills(
    step: WorkedStep,
    stage: Stage,
    parameter: Parameter,
    picked: object,
    places: list[tuple[float, float]],
) -> Html:
    shown = [("g.weight", step.value(parameter))]
    if stage.updated:
        shown.append(("g.moved", step.value(parameter, step.updated)))
    elif stage.has_delta(parameter.layer):
        shown.append(("g.gradient", step.value(parameter, step.gradients)))
    frame = {
        "x": -PILL_WIDTH / 2,
        "y": -PILL_HEIGHT / 2,
        "width": PILL_WIDTH,
        "height": PILL_HEIGHT,
    }
    pills = (
        tag(
            kind,
            tag("rect", rx=PILL_HEIGHT / 2, **frame),
            tag("path.reach", d=f"M{-PILL_WIDTH / 2} 0h{PILL_WIDTH}"),
            tag("text", number(value), y=4.5, text_anchor="middle"),
            transform=f"translate({x:.1f} {y:.1f})",
        )
        for (kind, value), (x, y) in zip(shown, places, strict=False)
    )
    label = f"The {parameter_name(step, parameter)}"
    button = _button(pick_text(parameter), label, parameter == picked)
    return tag("g.pills", tag("title", label), *pills, **button)


def _button(pick: str, label: str, pressed: bool) -> dict[str, object]:
    state = {"aria_label": label, "aria_pressed": str(pressed).lower()}
    return {"data_pick": pick, "role": "button", "tabindex": 0} | state
