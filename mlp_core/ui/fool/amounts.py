"""Fool it for a regression, which has no class to leave: how far can its answer be moved?"""

import numpy as np
import streamlit as st

from mlp_core.analysis.adversarial import Push, attack, strengths_for
from mlp_core.data.description import Dataset
from mlp_core.ui.fool.classes import choose_strength, networks
from mlp_core.ui.fool.equation import equation
from mlp_core.ui.inputs import Input, label_text
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.layout import toolbar
from mlp_core.ui.widgets.markup import named, tag


def view(dataset: Dataset, victim: Choice, given: Input) -> None:
    model, values = victim.model, given.values
    with toolbar():
        up = controls.select("Make it say", "target", ["More", "Less"], "More", width=200) == "More"
        strength = choose_strength(dataset, strengths_for(dataset).charted[3])
    (result,), _ = attack(model, values[None], Push(np.zeros(1), up), strength)
    answers = {
        choice: choice.model.unchecked_logits(np.stack([values, result]))[:, 0]
        for choice in networks(dataset, victim)
    }
    before, after, change = _texts(dataset, *answers[victim])
    headline = f"{victim.style.name} said {before}, and now says {after}: a change of {change}."
    if given.label:
        headline += f" The label is {label_text(dataset, float(given.label))}."
    rows = [tag("tr", *(tag("th", h) for h in ("Network", "Input", "Result", "Change")))]
    for choice, pair in answers.items():
        cells = _texts(dataset, *pair)
        mark = [tag("span.lab-muted", " attacked")] * (choice is victim)
        name = tag("td", named(choice.style), *mark)
        rows.append(
            tag("tr", name, *(tag("td.amount", cell) for cell in cells), data_network=choice.id)
        )
    st.html(
        tag(
            "div.lab-fool",
            tag("div.lab-note", headline, role="status"),
            equation(dataset, values, result, model.input_std),
            tag("table.lab-table", *rows),
        )
    )


def _texts(dataset: Dataset, before: float, after: float) -> list[str]:
    *answers, change = (label_text(dataset, each) for each in (before, after, after - before))
    return [*answers, f"+{change}" if after > before else change]
