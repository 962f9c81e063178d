"""The prediction cards. They are HTML, which a browser draws far sooner than charts."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mlp_core.analysis.attribution import integrated_gradients
from mlp_core.analysis.labelled import own_name
from mlp_core.data.description import Dataset
from mlp_core.data.kinds.ink.symbols import text_of
from mlp_core.data.versions import class_names
from mlp_core.models.layers.rescale import Rescale
from mlp_core.models.model import Model
from mlp_core.numbers import amount, counted, probability
from mlp_core.plots.base import NEGATIVE, POSITIVE, Style
from mlp_core.ui.inputs import Input, look_of
from mlp_core.ui.kit.descriptions import describe
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.predict.words import Name, name_of, score_in_test, sureness
from mlp_core.ui.widgets.markup import Html, named, table, tag, text
from mlp_core.ui.widgets.pictures import verdict

MOST_BARS = 10
SCALE_REACH = 2.5  # deviations of the training labels, to either side of their mean


class Answer(NamedTuple):
    """One network's. Without an input it has only the first four."""

    choice: Choice
    model: Model
    name: Name
    classes: tuple[str, ...]  # as the page's version of the data set calls them
    reading: str = ""  # the class, the whole number or the amount
    p: np.ndarray | None = None  # of the classes; in a number, for the chosen digit
    sureness: str = ""
    is_right: bool | None = None  # if it is a class, and the input has a label
    value: float | None = None  # of a regression


def answer_of(dataset: Dataset, choice: Choice, chosen: Input | None) -> Answer:
    model = choice.model
    classes = class_names(model.dataset, dataset)
    blank = Answer(choice, model, name_of(choice, model), classes)
    if chosen is None:
        return blank
    chosen = chosen.given_to(model.dataset)
    if not classes:
        value = float(model.predict(chosen.values[None])[0])
        return blank._replace(reading=amount(value, model.dataset.label_unit), value=value)
    if number := chosen.number:
        every = model.predict_proba(np.stack([symbol.image for symbol in number.symbols]))
        reading = text_of(number.symbols, (classes[p.argmax()] for p in every))
        p = every[number.place]
    else:
        p = model.predict_proba(chosen.values[None])[0]
        reading = classes[p.argmax()]
    truth = chosen.label and own_name(chosen.label, model.dataset, dataset)
    return blank._replace(
        reading=reading,
        p=p,
        sureness="a guess" if chosen.no_number else sureness(model, p),
        is_right=model.dataset.classes[p.argmax()] == truth if truth else None,
    )


def card(answer: Answer, chosen: Input | None) -> Html:
    choice, model, name, classes, *_ = answer
    label = None if answer.p is None else int(answer.p.argmax())
    said, heat_map = [tag("strong", "?", style="opacity:.35")], tag("div.blank")
    title = [tag("b", name.full)]
    if chosen is not None:
        word = answer.reading if label is None else classes[label]
        said = [tag("strong.word" if len(word) > 1 else "strong", word)]
        said.append(tag("span", answer.sureness if classes else _typical_error(model)))
        title += _remarks(answer, chosen)
        shares = integrated_gradients(
            model, values := chosen.given_to(model.dataset).values, label or 0
        )
        if model.dataset.kind == "features" and chosen.photo is not None:
            values = chosen.photo
        alt = f"For and against {word if classes else 'a higher answer'}"
        heat_map = look_of(model.dataset).evidence(model.dataset, values, shares, alt)
    if classes:
        middle = probability_bars(classes, answer.p, choice.style.colour)
    else:
        middle = _scale(model, answer.value, chosen.label if chosen else None)
    return tag(
        "section.lab-card",
        tag("header", *title),
        tag("div.body", tag("div.answer", *said), middle, heat_map),
        _footer(name.about, score_in_test(model)),
        style=f"--colour:{choice.style.colour}",
        data_model=choice.id,
        data_label=label,
        data_value=answer.value,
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
    middle = f"The bars are each network's probabilities for {which}."
    ways, guessing = ("for its answer", "against it"), "the commonest class"
    if not dataset.classes:
        middle = "The band round each answer is the network's typical error in its test, the RMSE."
        ways, guessing = ("for a higher answer", "for a lower one"), "the mean"
    text(
        f"{middle} {look_of(choices[0].dataset).EVIDENCE} spoke ",
        named(Style(ways[0], POSITIVE)),
        " and which ",
        named(Style(ways[1], NEGATIVE)),
        f". The test is {counted(dataset.sizes[2], dataset.noun)} that it never trained on, and "
        f"guessing is always to answer {guessing}. Parameters are the numbers that it learned.",
        muted=True,
    )
    rows = (
        [named(choice.style), describe(built), f"{built.parameter_count:,}"]
        for choice in choices
        for built in [choice.architecture]
    )
    table(["Network", "How it is built", "Parameters"], rows)


def _remarks(answer: Answer, chosen: Input) -> Iterator[Html]:
    if answer.is_right is not None:
        yield verdict(
            "right" if answer.is_right else f"wrong: it is {chosen.label}", answer.is_right
        )
    if answer.value is not None and chosen.label is not None:
        miss = answer.value - float(chosen.label)
        size = amount(abs(miss), answer.model.dataset.label_unit)
        yield tag(
            "span", f"{size} too {'high' if miss > 0 else 'low'}" if miss else "exactly right"
        )
    if chosen.number:
        yield tag("span.reading", "reads ", tag("b", answer.reading))


def _typical_error(model: Model) -> str:
    if (rmse := model.card.metrics.test_rmse) is None:
        return ""
    return f"typically ±\u00a0{amount(float(f'{rmse:.2g}'), model.dataset.label_unit)}"


def _scale(model: Model, value: float | None, label: str | None) -> Html:
    """The answer with its typical error, on a line through the training labels' mean."""
    mean, deviation = (float(array[0]) for array in Rescale().own(model.weights))
    error, unit = model.card.metrics.test_rmse or 0, model.dataset.label_unit
    truth = None if label is None else float(label)
    gaps = (1.15 * abs(v - mean) for v in (value, truth) if v is not None)
    reach = max(SCALE_REACH * deviation, *gaps, 1e-30)

    def at(place: float) -> str:
        return f"{min(max(0.5 + (place - mean) / reach / 2, 0), 1):.1%}"

    marks = [tag("span.mean", tag("span", f"mean {amount(mean, unit)}"))]
    if value is not None:
        band = f"--from:{at(value - error)};--to:{at(value + error)}"
        marks += [tag("i.band", style=band), tag("i.dot", style=f"--at:{at(value)}")]
    if truth is not None:
        marks.append(tag("span.truth", tag("span", "true"), style=f"--at:{at(truth)}"))
    return tag("div.lab-scale", *marks)


@lru_cache(maxsize=256)
def _footer(about: str, score: str) -> Html:
    return tag("footer", tag("span", about), tag("small", score))


@lru_cache(maxsize=4096)
def _bar(name: str, shown: str, top: bool) -> Html:
    span, length = "span.top" if top else "span", shown.lstrip(">") or "0%"
    return Html(tag(span, name) + tag("i", style=f"--p:{length}") + tag(span, shown))
