"""The prediction cards. They are HTML, which a browser draws far sooner than charts."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mlp_core.analysis.attribution import evidence
from mlp_core.data.description import Dataset
from mlp_core.data.kinds.ink.symbols import text_of
from mlp_core.models.model import Model
from mlp_core.numbers import percent, probability
from mlp_core.plots.base import NEGATIVE, POSITIVE, Style
from mlp_core.ui.inputs import Input, look_of
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.names import describe
from mlp_core.ui.predict.words import Name, name_of, sureness
from mlp_core.ui.widgets.markup import Html, named, table, tag, text
from mlp_core.ui.widgets.pictures import verdict

MOST_BARS = 10


class Answer(NamedTuple):
    """One network's. Without an input it has only the first three."""

    choice: Choice
    model: Model
    name: Name
    p: np.ndarray | None = None  # of the classes; in a number, for the chosen digit
    sureness: str = ""
    reading: str = ""  # the class, or the whole number


def answer_of(choice: Choice, chosen: Input | None) -> Answer:
    model = choice.model
    name, classes = name_of(choice, model), model.dataset.classes
    if chosen is None:
        return Answer(choice, model, name)
    if number := chosen.number:
        every = model.predict_proba(np.stack([symbol.image for symbol in number.symbols]))
        reading = text_of(number.symbols, (classes[p.argmax()] for p in every))
        p = every[number.place]
    else:
        p = model.predict_proba(chosen.values[None])[0]
        reading = classes[p.argmax()]
    return Answer(
        choice, model, name, p, "a guess" if chosen.no_number else sureness(model, p), reading
    )


def card(answer: Answer, chosen: Input | None) -> Html:
    choice, model, name, p, *_ = answer
    classes, label = model.dataset.classes, None
    said, heat_map = [tag("strong", "?", style="opacity:.35")], tag("div.blank")
    title = [tag("b", name.full)]
    if chosen is not None and p is not None:
        label = int(p.argmax())
        said = [tag("strong.word" if len(classes[label]) > 1 else "strong", classes[label])]
        said.append(tag("span", answer.sureness))
        if chosen.label is not None:
            right = classes[label] == chosen.label
            title.append(verdict("right" if right else f"wrong: it is {chosen.label}", right))
        if chosen.number:
            title.append(tag("span.reading", "reads ", tag("b", answer.reading)))
        heat_map = _heat_map(model, chosen.values, label)
    bars = probability_bars(classes, p, choice.style.colour)
    return tag(
        "section.lab-card",
        tag("header", *title),
        tag("div.body", tag("div.answer", *said), bars, heat_map),
        _footer(name.about, None if choice.run else choice.id, model.card.metrics.test_accuracy),
        style=f"--colour:{choice.style.colour}",
        data_model=choice.id,
        data_label=label,
        data_reading=answer.reading or None,
    )


def silent_card(choice: Choice, reason: str) -> Html:
    return tag(
        "section.lab-card",
        tag("header", tag("b", choice.style.name)),
        tag("div.lab-note.warn", reason),
        style=f"--colour:{choice.style.colour}",
        data_model=choice.id,
    )


def probability_bars(classes: tuple[str, ...], p: np.ndarray | None, colour: str) -> Html:
    """Of many classes, the likeliest few."""
    shown = list(range(len(classes)))
    if p is not None and len(classes) > MOST_BARS:
        shown.sort(key=lambda label: -p[label])
    top = None if p is None else int(p.argmax())
    rows = (
        _bar(classes[i], "" if p is None else probability(float(p[i])), i == top)
        for i in shown[:MOST_BARS]
    )
    return tag("div.lab-bars", *rows, style=f"--colour:{colour}")


def explain_cards(dataset: Dataset, choices: list[Choice]) -> None:
    """How to read a card, and each network in the words of a textbook."""
    which = "the classes" if dataset.out_size <= MOST_BARS else f"the {MOST_BARS} likeliest classes"
    text(
        f"The bars are each network's probabilities for {which}. {look_of(dataset).EVIDENCE} "
        "spoke ",
        named(Style("for its answer", POSITIVE)),
        " and which ",
        named(Style("against it", NEGATIVE)),
        f". The test is {dataset.sizes[2]:,} {dataset.noun}s that it never trained on, and "
        "parameters are the numbers that it learned.",
        muted=True,
    )
    rows = (
        [named(choice.style), describe(built), f"{built.parameter_count:,}"]
        for choice in choices
        for built in [choice.architecture]
    )
    table(["Network", "How it is built", "Parameters"], rows)


def _heat_map(model: Model, values: np.ndarray, label: int) -> Html:
    dataset, shares = model.dataset, evidence(model, values, label)
    alt = f"For and against {dataset.classes[label]}"
    return look_of(dataset).evidence(dataset, values, shares, alt)


@lru_cache(maxsize=256)
def _footer(about: str, shipped_as: str | None, accuracy: float | None) -> Html:
    facts = [shipped_as, None if accuracy is None else f"{percent(accuracy)} right in its test"]
    return tag("footer", tag("span", about), tag("small", " · ".join(filter(None, facts))))


@lru_cache(maxsize=4096)
def _bar(name: str, shown: str, top: bool) -> Html:
    span, length = "span.top" if top else "span", shown.lstrip(">") or "0%"
    return Html(tag(span, name) + tag("i", style=f"--p:{length}") + tag(span, shown))
