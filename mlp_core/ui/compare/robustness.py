"""Each model's accuracy as its inputs are changed, at random or on purpose."""

import streamlit as st

from mlp_core.analysis.adversarial import EXAMPLES_ATTACKED
from mlp_core.analysis.evaluation import ATTACK, ROBUSTNESS_IMAGES
from mlp_core.numbers import percent
from mlp_core.plots import comparison as plots
from mlp_core.ui.compare import measures
from mlp_core.ui.compare.measures import SAMPLE_FOR_CURVES, curve, each, on_samples
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.markup import note, tag, text

MARKS = "●■◆▲✖"  # plots.base.SYMBOLS, as text
CURVES = {
    "shift": ("Shift", "Each weight is tied to one pixel, so a small move costs a lot."),
    "rotation": ("Rotation", "Networks trained on turned images hold out longer."),
    "noise": ("Random noise", "The most accurate network need not be the sturdiest."),
    ATTACK: ("Aimed noise", "Made to fool each network, a little noise is enough."),
}


def view(choices: list[Choice]) -> None:
    if (on_pixels := [c for c in choices if c.dataset.is_pictures]) and on_pixels != choices:
        note("These changes are made to pixels, so the networks on features are left out.")
        choices = on_pixels
    dataset, tested = choices[0].dataset, choices[0].dataset.sizes[2]
    changes = list(CURVES) if dataset.is_pictures else [ATTACK]
    curves = each(choices, lambda choice: {change: curve(choice, change) for change in changes})
    keys = (
        tag("span", tag("i", MARKS[place % len(MARKS)], style=f"color:{colour}"), name)
        for place, (name, colour) in enumerate(choice.style for choice in choices)
    )
    st.html(tag("div.lab-legend", *keys))
    with st.container(key="curves"), st.grid(max(len(changes), 2), min_column_width=230):
        for change in changes:
            lines = [(c.style, found[change]) for c, found in zip(choices, curves, strict=True)]
            chart(plots.robustness(lines, change, dataset), change, *CURVES[change])
    attacked = f"the first {min(EXAMPLES_ATTACKED, tested):,}"
    words = (
        f"Aimed noise is made as on the Fool it page, with one try on each of {attacked} test "
        f"{dataset.noun}s: more tries could only lower its curves."
    )
    if dataset.is_pictures:
        words += f" The other changes are made to the first {min(ROBUSTNESS_IMAGES, tested):,}."
        words += on_samples(choices, f"they are made to the first {SAMPLE_FOR_CURVES}")
    else:
        what = "features" if dataset.kind == "features" else f"{dataset.noun}s"
        words += f" Shifting and turning have no meaning for {what}."
    guessed = percent(measures.baseline_score(choices[0], "accuracy"))
    text(f"{words} The curves show plain accuracy, in which guessing scores {guessed}.", muted=True)
