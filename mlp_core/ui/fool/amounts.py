"""Fool it for a regression, which has no class to leave: how far can its answer be moved?"""

import numpy as np

from mlp_core.analysis.adversarial import Push, attack, strengths_for
from mlp_core.data.description import Dataset
from mlp_core.ui.fool.equation import equation
from mlp_core.ui.fool.parts import answer_table, choose_strength, networks, show_outcome
from mlp_core.ui.inputs import Input, label_text
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.layout import toolbar
from mlp_core.ui.widgets.markup import tag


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
    cells = {
        choice: [tag("td.amount", words) for words in _texts(dataset, *pair)]
        for choice, pair in answers.items()
    }
    terms = equation(dataset, values, result, model.input_std)
    show_outcome(headline, terms, answer_table("Change", cells))


def _texts(dataset: Dataset, before: float, after: float) -> list[str]:
    *answers, change = (label_text(dataset, each) for each in (before, after, after - before))
    return [*answers, f"+{change}" if after > before else change]
