"""Convexity put to the test, on random pairs of inputs."""

import numpy as np
import streamlit as st

from mlp_core.analysis.convexity import count_violations
from mlp_core.data.datasets import examples
from mlp_core.numbers import percent
from mlp_core.ui.kit.inspection import affordable
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets.markup import named, table, text

MOST_PAIRS_A_ROUND, ROUNDS_A_CLICK = 500, 10


def violations(choices: list[Choice]) -> None:
    has_classes = bool(choices[0].dataset.classes)
    checked = "all logits against their chords" if has_classes else "the answer against its chord"
    text(
        f"Take two test examples at random, blend them at a random t, and check {checked}. One "
        "violation proves that a network is not convex; a convex one can have none."
    )
    inputs = examples(choices[0].dataset).inputs
    models = [choice.model for choice in choices]
    pairs = affordable(MOST_PAIRS_A_ROUND, *models, passes=3)  # two ends and a blend
    if st.session_state.get("counted", [None])[0] != choices:
        st.session_state["counted"] = choices, []
    rounds = st.session_state["counted"][1]
    more = st.button(f"Test {pairs * ROUNDS_A_CLICK:,} more pairs", type="primary")
    board = st.empty()
    limit = " The probabilities are not convex, only the logits." * has_classes
    text(f"This holds in evaluation mode.{limit}", muted=True)

    def show() -> None:
        tested = pairs * len(rounds)
        found = zip(choices, np.sum(rounds, axis=0).tolist(), strict=True)
        with board:
            table(
                ("Model", "Pairs tested", "With a violation", "Share"),
                [(named(c.style), f"{tested:,}", f"{n:,}", percent(n / tested)) for c, n in found],
            )

    for _ in range(ROUNDS_A_CLICK if more or not rounds else 0):
        rounds.append([count_violations(m, inputs, pairs, seed=len(rounds)) for m in models])
        show()
    show()
