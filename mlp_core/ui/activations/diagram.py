"""The network drawn layer by layer, each unit lit by its output."""

import numpy as np
from PIL import ImageColor

from mlp_core.analysis.layers import LayerValues, Unit
from mlp_core.data.description import Dataset
from mlp_core.models.model import Model
from mlp_core.models.tasks import softmax
from mlp_core.numbers import probability
from mlp_core.plots.base import NEGATIVE, POSITIVE
from mlp_core.ui.inputs import label_text
from mlp_core.ui.widgets.markup import Html, tag
from mlp_core.ui.widgets.pictures import picture

ROWS, COLUMNS = 8, 16  # of a group's pixels in the overview
GROUP = ROWS * COLUMNS  # units of a layer that are buttons at one time
DETAILS = "lab-unit"  # the id of what a click on a unit changes

_COLOURS = np.array([ImageColor.getrgb(NEGATIVE), ImageColor.getrgb(POSITIVE)])


def diagram(
    model: Model, layers: list[LayerValues], selected: Unit, silenced: frozenset[Unit]
) -> Html:
    hidden = (
        _hidden(i, layer.output[0], selected, silenced)
        for i, layer in enumerate(layers[:-1], start=1)
    )
    scores = layers[-1].output[0]
    output = _output(len(layers), model.dataset, scores, selected)
    return tag("div.lab-network", *hidden, output, data_answer=model.task.answers(scores))


def _hidden(i: int, values: np.ndarray, selected: Unit, silenced: frozenset[Unit]) -> Html:
    """A wide layer shows one group of units, below a picture of all in which to choose it."""
    shares = np.nan_to_num(np.abs(values) / max(1.0, np.abs(values).max()))
    focus = selected[1] if selected[0] == i else 0
    first = focus - focus % GROUP
    group = slice(first, first + GROUP)
    # Hundreds of these for each move of the pen: `tag` would be slow, and no word here is a user's.
    units = "".join(
        f'<button data-pick="{i}-{unit}" title="unit {unit + 1}: {value:.2f}" '
        f'style="--p:{share:.0%}"{" class=below" * (value < 0)}'
        f"{' tabindex=-1' * (unit != focus)}{' aria-pressed=true' * ((i, unit) == selected)}>"
        f"{'×' * ((i, unit) in silenced)}</button>"
        for unit, (value, share) in enumerate(
            zip(values[group].tolist(), shares[group].tolist(), strict=True), start=first
        )
    )
    name = [tag("b", f"Layer {i}")]
    if wide := len(values) > GROUP:
        name.append(tag("span", f"{first + 1:,}–{min(first + GROUP, len(values)):,}"))
        name.append(tag("span", f"of {len(values):,}"))
    return tag(
        "div.lab-layer" + ".wide" * wide + ".open" * (selected[0] == i),
        tag("div.name", *name),
        _overview(i, values, shares, first),
        tag("div.units", Html(units), data_arrows="", aria_controls=DETAILS),
    )


def _overview(i: int, values: np.ndarray, shares: np.ndarray, first: int) -> Html:
    """A pixel for each unit, column by column, under a button for each group."""
    count = len(values)
    rows = ROWS if count > GROUP else 1
    pixels = np.zeros((count + -count % (GROUP if count > GROUP else 1), 4))
    pixels[:count] = np.column_stack([_COLOURS[(values > 0).astype(int)], 255 * shares])
    groups = (
        tag(
            "button",
            data_pick=f"{i}-{start}",
            title=f"Layer {i}, units {start + 1:,} to {min(start + GROUP, count):,}",
            tabindex=None if start == first else -1,
            aria_current="true" if start == first else None,
        )
        for start in range(0, count, GROUP)
    )
    image = picture(pixels.reshape(-1, rows, 4).swapaxes(0, 1), "")
    return tag("div.overview", tag("div", image, tag("div.groups", *groups, data_arrows="")))


def _output(i: int, dataset: Dataset, scores: np.ndarray, selected: Unit) -> Html:
    focus = selected[1] if selected[0] == i else 0
    names = dataset.classes or (dataset.label_column or "the amount",)
    p = softmax(scores) if dataset.classes else np.zeros(1)
    units = (
        tag(
            "button",
            tag("b", name),
            probability(share) if dataset.classes else label_text(dataset, scores[0]),
            title=name,
            style=f"--p:{share:.0%}",
            data_pick=f"{i}-{unit}",
            tabindex=None if unit == focus else -1,
            aria_pressed="true" if (i, unit) == selected else None,
        )
        for unit, (name, share) in enumerate(zip(names, p.tolist(), strict=True))
    )
    kind = "div.units.words" if max(map(len, names)) > 2 else "div.units"
    buttons = tag(kind, *units, data_arrows="", aria_controls=DETAILS)
    return tag("div.lab-layer.output", tag("div.name", tag("b", "Output")), buttons)
