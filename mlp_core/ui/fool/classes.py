"""Fool it for a classifier: the least noise that changes its answer."""

import numpy as np
import streamlit as st

from mlp_core.analysis.adversarial import Goal, fool, least_strength, strengths_for
from mlp_core.caching import remembered
from mlp_core.data.description import Dataset
from mlp_core.data.versions import class_names
from mlp_core.models.model import Model
from mlp_core.models.tasks import softmax
from mlp_core.numbers import probability
from mlp_core.ui.fool.equation import equation
from mlp_core.ui.fool.parts import answer_table, choose_strength, networks, show_outcome
from mlp_core.ui.inputs import Input
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets import address, controls
from mlp_core.ui.widgets.layout import toolbar
from mlp_core.ui.widgets.markup import Html, tag

ANY_OTHER = -1
FOOLED = "Yes"

Answer = tuple[str, float]  # a class, and its probability
Answers = dict[Choice, list[Answer]]  # for the input, and for the result


def view(dataset: Dataset, victim: Choice, given: Input) -> None:
    model, most = victim.model, strengths_for(dataset).most
    classes, values = class_names(model.dataset, dataset), given.values
    answer = int(model.unchecked_logits(values[None]).argmax())
    with toolbar():
        targets = {ANY_OTHER: "Any other class"} | dict(enumerate(classes))
        target = controls.select("Make it say", "target", targets, ANY_OTHER, width=200)
        label, towards = (answer, False) if target == ANY_OTHER else (target, True)
        least = _least(victim, values.tobytes(), values.dtype.str, label, towards)
        # Until the slider is moved, it follows the least strength that works.
        strength = choose_strength(dataset, most if least is None else least)
        st.button(
            "Find the smallest change",
            icon=":material/search:",
            on_click=lambda: address.put(strength=None),
        )
    result = fool(model, values, Goal(np.array([label]), towards), strength, least)
    answers = {
        choice: _answers(dataset, choice.model, values, result)
        for choice in networks(dataset, victim)
    }
    wanted = None if target == ANY_OTHER else classes[target]
    truth = given.label if given.label in classes else None
    if target == answer:
        headline = f"{victim.style.name} says {wanted} already. Choose another class to fool it."
    else:
        headline = _outcome(victim, answers, wanted, truth) + _on_strength(strength, least, most)
    verdicts = {choice: _verdict(pair, wanted, truth) for choice, pair in answers.items()}
    table = answer_table("Fooled?", {c: _cells(answers[c], verdicts[c]) for c in answers})
    terms = equation(dataset, values, result, model.input_std)
    show_outcome(headline, terms, table, verdicts[victim] == FOOLED)


@remembered
def _least(choice: Choice, content: bytes, dtype: str, label: int, towards: bool) -> float | None:
    """It takes several attacks, which a move of the slider need not repeat."""
    values = np.frombuffer(content, dtype).reshape(choice.model.dataset.shape)
    return least_strength(choice.model, values, Goal(np.array([label]), towards))


def _answers(
    dataset: Dataset, model: Model, values: np.ndarray, result: np.ndarray
) -> list[Answer]:
    """One at a time, as `attack` saw them: in a batch, a near tie could round the other way."""
    logits = (model.unchecked_logits(x[None])[0].astype(np.float64) for x in (values, result))
    classes = class_names(model.dataset, dataset)
    return [(classes[z.argmax()], float(softmax(z).max())) for z in logits]


def _verdict(pair: list[Answer], wanted: str | None, truth: str | None) -> str:
    """Only a right answer can be spoilt. Without a label, the first answer is taken for right."""
    (before, _), (after, _) = pair
    if truth not in (None, before):
        return "No: now right" if after == truth else "Wrong already"
    return "No" if after == before else FOOLED if wanted in (None, after) else "Another way"


def _outcome(victim: Choice, answers: Answers, wanted: str | None, truth: str | None) -> str:
    (before, _), (after, _) = answers[victim]
    name = victim.style.name
    if after == before:
        return f"{name} still says {after}."
    if wanted not in (None, after):
        return f"{name} is not there yet, and says {after}."
    outcome = f"{name} said {before}, and now says {after}."
    if truth is None:
        outcome = f"Fooled, if {before} was right: {outcome}"
    elif truth == before:
        outcome = f"Fooled: {outcome}"
    elif truth == after:
        outcome = f"The noise put a wrong answer right: {outcome}"
    else:
        outcome += f" It was wrong already: the label is {truth}."
    changed = [a[0] != b[0] for choice, (a, b) in answers.items() if choice is not victim]
    if not any(changed):
        return outcome + " No other network's answer changes." * bool(changed)
    others = "another network" if sum(changed) == 1 else f"{sum(changed)} other networks"
    return f"{outcome} The same noise changes the answer of {others}."


def _on_strength(strength: float, least: float | None, most: float) -> str:
    if least is None:
        return f" No change was found that does it, up to a strength of {most:g}."
    if strength == least:
        return f" {least:g} is the least strength that was found to work."
    return f" A strength of {least:g} is enough."


def _cells(pair: list[Answer], verdict: str) -> list[Html]:
    said = [
        tag("td", tag("b", name), tag("span.lab-muted", f" ({probability(p)})")) for name, p in pair
    ]
    return [*said, tag("td", tag("b.lab-wrong", verdict) if verdict == FOOLED else verdict)]
