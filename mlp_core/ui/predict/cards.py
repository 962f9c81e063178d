"""The prediction cards. They are HTML, which a browser draws far sooner than charts."""

import gc
import threading
from collections import defaultdict
from functools import cache, lru_cache

import numpy as np

from mlp_core.analysis.attribution import evidence
from mlp_core.data.description import Dataset
from mlp_core.data.kinds.ink.strokes import drawing_to_digit
from mlp_core.data.sources.shipped import MNIST
from mlp_core.models.model import Model
from mlp_core.numbers import percent, probability
from mlp_core.plots.base import NEGATIVE, POSITIVE, Style
from mlp_core.ui.inputs import Input, look_of
from mlp_core.ui.kit.library import Choice, shipped
from mlp_core.ui.kit.markup import Html, named, tag
from mlp_core.ui.kit.names import ceiling, describe
from mlp_core.ui.kit.pictures import verdict

SURE = 0.6  # of the highest probability that the network can give
MOST_BARS = 10

_answering = threading.Lock()  # a class is served sooner in turn than all fighting for the GIL


def cards(dataset: Dataset, choices: list[Choice], chosen: Input | None, invitation: str) -> Html:
    boxes, answers, brief = [], [], []
    with _answering:
        for choice in choices:
            model = choice.model
            p = model.probabilities(chosen.values[None])[0] if chosen else None
            boxes.append(_card(choice, model, chosen, p))
            if p is not None:
                answers.append((choice.style.name, model, p))
                said = tag("b", model.dataset.classes[p.argmax()])
                brief.append(tag("div", said, named(choice.style)))
    summary = summarise(answers) if answers else invitation
    heading = tag("div.lab-note.lab-summary", summary, role="status")
    strip = tag("div.lab-strip", *brief, aria_hidden="true")  # for phones, where cards lie below
    return tag("div", heading, tag("div.lab-cards", *boxes), _key(dataset), strip)


@cache
def warm_up() -> None:
    """The first answer loads code that later ones do not. Give it before anyone draws."""
    one = drawing_to_digit([np.array([[140, 40], [140, 240]])])
    cards(MNIST, shipped(MNIST), Input(one, None, ""), "")
    gc.freeze()  # or the collector would walk through all of PyTorch now and then, mid-stroke


def summarise(answers: list[tuple[str, Model, np.ndarray]]) -> str:
    """Agreement and doubt, in plain words."""
    camps = defaultdict(list)
    for name, model, p in answers:
        camps[model.dataset.classes[p.argmax()]].append(name)
    if len(camps) == 1:
        who = {1: "The network says", 2: "Both networks say"}.get(
            len(answers), f"All {len(answers)} networks say"
        )
        sentence = f"{who} {next(iter(camps))}."
    else:
        ranked = sorted(camps.items(), key=lambda camp: -len(camp[1]))
        said = (f"{_listed(names)} say{'s' * (len(names) == 1)} {a}" for a, names in ranked)
        sentence = f"The networks disagree: {'; '.join(said)}."
    unsure = [name for name, model, p in answers if _unsure(model, p)]
    if len(unsure) == len(answers):
        sentence += " None of them is sure." if len(answers) > 1 else " It is not sure."
    elif unsure:
        sentence += f" {_listed(unsure)} {'is' if len(unsure) == 1 else 'are'} not sure."
    return sentence


def probability_bars(classes: tuple[str, ...], p: np.ndarray | None, colour: str) -> Html:
    """Of many classes, the likeliest few."""
    shown = list(range(len(classes)))
    if p is not None and len(classes) > MOST_BARS:
        shown.sort(key=lambda label: -p[label])
    top = None if p is None else int(p.argmax())
    rows = (
        _bar(classes[i], "" if p is None else probability(p[i]), i == top)
        for i in shown[:MOST_BARS]
    )
    return tag("div.lab-bars", *rows, style=f"--colour:{colour}")


@lru_cache(maxsize=16)
def _key(dataset: Dataset) -> Html:
    which = "the classes" if dataset.out_size <= MOST_BARS else f"the {MOST_BARS} likeliest classes"
    return tag(
        "p.lab-text.lab-muted",
        f"The bars are each network's probabilities for {which}. {look_of(dataset).EVIDENCE} "
        "spoke ",
        named(Style("for its answer", POSITIVE)),
        " and which ",
        named(Style("against it", NEGATIVE)),
        ". Parameters are the numbers a network learns; test accuracy is the share it gets right "
        f"of {dataset.sizes[2]:,} {dataset.noun}s that it never trained on.",
        style="margin-top:.7rem",
    )


@lru_cache(maxsize=4096)
def _bar(name: str, shown: str, top: bool) -> Html:
    span, length = "span.top" if top else "span", shown.lstrip(">") or "0%"
    return Html(tag(span, name) + tag("i", style=f"--p:{length}") + tag(span, shown))


def _card(choice: Choice, model: Model, chosen: Input | None, p: np.ndarray | None) -> Html:
    classes, label = model.dataset.classes, None
    answer, heat_map = [tag("strong", "?", style="opacity:.35")], tag("div.blank")
    if chosen is not None and p is not None:
        label = int(p.argmax())
        answer = [tag("strong.word" if len(classes[label]) > 1 else "strong", classes[label])]
        answer.append(tag("span", probability(p[label]), ", not sure" * _unsure(model, p)))
        if chosen.label is not None:
            right = classes[label] == chosen.label
            answer.append(verdict("right" if right else "wrong", right))
        shares, alt = evidence(model, chosen.values, label), f"For and against {classes[label]}"
        heat_map = look_of(model.dataset).evidence(model.dataset, chosen.values, shares, alt)
    facts = "shipped · " * (not choice.run) + f"{model.architecture.parameter_count:,} parameters"
    if (accuracy := model.card.metrics.test_accuracy) is not None:
        facts += f" · {percent(accuracy)} test accuracy"
    bars = probability_bars(classes, p, choice.style.colour)
    return tag(
        "section.lab-card",
        tag("header", tag("b", choice.style.name), tag("span.lab-muted", facts)),
        tag("div.body", tag("div.answer", *answer), bars, heat_map),
        tag("footer", describe(model.architecture)),
        style=f"--colour:{choice.style.colour}",
        data_model=choice.id,
        data_label=label,
    )


def _unsure(model: Model, p: np.ndarray) -> bool:
    second, first = np.sort(p)[-2:]
    return bool(first < SURE * ceiling(model.architecture) or second > 0.6 * first)


def _listed(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
