"""The tabs of the Convexity page."""

import numpy as np
import streamlit as st

from mlp_core.analysis.convexity import along_segment, blend, count_violations
from mlp_core.data.datasets import examples
from mlp_core.errors import LabError
from mlp_core.numbers import percent
from mlp_core.plots import convexity as plots
from mlp_core.ui.inputs import gallery, thumbnail
from mlp_core.ui.inputs.current import current_input
from mlp_core.ui.inputs.picking import example
from mlp_core.ui.kit import controls
from mlp_core.ui.kit.components import chart
from mlp_core.ui.kit.layout import toolbar
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.markup import named, note, table, tag, text

PAIRS_A_ROUND, ROUNDS_A_CLICK = 500, 10


def between(choices: list[Choice]) -> None:
    dataset, classes = choices[0].dataset, choices[0].model.dataset.classes
    if choices[-1].dataset.classes != classes:
        raise LabError("These two models were trained with different classes. Choose another.")
    first = current_input(dataset)
    with toolbar():
        pictures = st.container(width=250 if dataset.is_pictures else 460)
        t = controls.slider("Blend t", "t", (0.0, 1.0, 0.02), 0.5, width=300)
        count = len(examples(dataset).labels)
        index = controls.number(
            f"Second: test {dataset.noun}", "second", (1, count, 1), min(2, count), width=160
        )
        second = example(dataset, index - 1).values
        segments = [along_segment(choice.model, first.values, second) for choice in choices]
        most_bent = int(segments[-1].excess.max(axis=0).argmax())
        why = "It starts at the class whose logit rises furthest above its chord."
        label = controls.select(
            "Logit of", "logit", dict(enumerate(classes)), most_bent, width=150, help=why
        )
    mixed = blend(first.values, second, t)
    cells = (
        thumbnail(dataset, first.values, "your input"),
        thumbnail(dataset, mixed, f"t = {t:.2f}"),
        thumbnail(dataset, second, "second"),
    )
    pictures.html(gallery(dataset, cells, 4.6))
    for side, (column, choice) in enumerate(
        zip(st.columns(2, gap="medium"), choices, strict=False)
    ):
        segment = segments[side]
        said = classes[choice.model.logits(mixed[None]).argmax()]
        with column:
            text(tag("b", named(choice.style)), f" takes the blend for: {said}")
            chart(
                plots.logit_and_chord(segment, label, t, choice.style.colour),
                f"chord-{side}",
                f"The logit of {classes[label]}",
                "The chord joins its two ends. A convex logit never rises above it.",
            )
            chart(
                plots.height_above_chords(segment, classes, t),
                f"chords-{side}",
                "All logits, less their chords",
                "Anything above 0 proves that the network is not convex.",
            )


def violations(choices: list[Choice]) -> None:
    text(
        "Take two test examples at random, blend them at a random t, and check all logits "
        "against their chords. One violation proves that a network is not convex; a convex one "
        "can have none."
    )
    images = examples(choices[0].dataset).inputs
    models = [choice.model for choice in choices]
    identity = [
        (c.dataset, c.id, m.card.metrics.step) for c, m in zip(choices, models, strict=True)
    ]
    if st.session_state.get("counted", [None])[0] != identity:
        st.session_state["counted"] = identity, []
    rounds = st.session_state["counted"][1]
    more = st.button(f"Test {PAIRS_A_ROUND * ROUNDS_A_CLICK:,} more pairs", type="primary")
    board = st.empty()

    def show() -> None:
        tested = PAIRS_A_ROUND * len(rounds)
        found = zip(choices, np.sum(rounds, axis=0).tolist(), strict=True)
        with board:
            table(
                ("Model", "Pairs tested", "With a violation", "Share"),
                [(named(c.style), f"{tested:,}", f"{n:,}", percent(n / tested)) for c, n in found],
            )

    for _ in range(ROUNDS_A_CLICK if more or not rounds else 0):
        rounds.append(
            [count_violations(m, images, PAIRS_A_ROUND, seed=len(rounds)) for m in models]
        )
        show()
    show()
    text(
        "This holds for the logits in evaluation mode. The probabilities are not convex.",
        muted=True,
    )


def weights(choices: list[Choice]) -> None:
    for side, (column, choice) in enumerate(
        zip(st.columns(2, gap="medium"), choices, strict=False)
    ):
        first, *later = (
            w.ravel()
            for name, w in sorted(
                choice.model.weights.items(), key=lambda item: not item[0].startswith("linear1.")
            )
            if name.endswith(".weight")
        )
        with column:
            text(tag("b", named(choice.style)))
            chart(
                plots.weight_histogram(first, choice.style),
                f"first-{side}",
                "First layer",
                "Free in every network: a plain weighted sum is convex whatever its signs.",
            )
            if later:
                values = np.concatenate(later)
                chart(
                    plots.weight_histogram(values, choice.style),
                    f"later-{side}",
                    f"Later layers: {percent((values < 0).mean())} negative",
                    "A convex network has nothing left of the dashed line.",
                )
            else:
                note("This network has no later layer.")
    chart(
        plots.constraint_rule(),
        "rule",
        "The rule, applied after every step",
        "A weight that has turned negative comes back as a small positive number, below 0.007.",
    )
