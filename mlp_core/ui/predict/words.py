"""What the Predict page says of networks and their answers. A beginner reads it first."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from mlp_core.analysis.evaluation import baseline_of
from mlp_core.analysis.threshold import probability_of, threshold_of
from mlp_core.data.extractor.weights import NAME
from mlp_core.models.model import Model
from mlp_core.models.tasks import METRICS
from mlp_core.numbers import amount, percent, probability
from mlp_core.ui.kit.descriptions import ceiling, describe
from mlp_core.ui.kit.library import Choice

# Of the highest probability that a network can give, and of its first answer's for the second.
VERY_SURE, SURE, CLOSE_SECOND = 0.9, 0.6, 0.6
NOT_SURE = "not sure"
SHIPPED = {
    "single-layer": "Simple: each pixel votes directly.",
    "bn-5": "Deep: five layers, each building on the last.",
    "ioc-nn": "Restricted: negative weights only in layer 1.",
    "numpy-mlp": "Hand-coded: one layer, in plain NumPy.",
    "wide": "Far more units in a layer than the others.",
}
FEATURES = f" It reads the features that {NAME} sees in the photo."
COUNTS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


class Name(NamedTuple):
    short: str
    full: str
    about: str


def name_of(choice: Choice, model: Model) -> Name:
    if choice.run:
        short = choice.run.tag + " last" * choice.id.endswith("/last")
        return Name(
            short,
            choice.style.name,
            describe(model.architecture)
            + FEATURES * (model.dataset.kind == "features")
            + _threshold(model),
        )
    about = SHIPPED[choice.id]
    if (highest := ceiling(model.architecture)) < 1:
        about = f"{about} Its bars stop at {probability(highest)}."
    return Name(choice.id, choice.id, about)


def _threshold(model: Model) -> str:
    if not (kept := threshold_of(model)):
        return ""
    name, threshold = model.dataset.classes[kept[0]], percent(probability_of(kept[1]))
    return f" Its threshold for {name} is {threshold}, which its bars show as 50%."


@cached(WeakKeyDictionary(), key=lambda model: model)
def score_in_test(model: Model) -> str:
    """By its metric, beside what guessing scores. Empty until it has been tested."""
    metrics, guessed = model.card.metrics, baseline_of(model)
    if metrics.test_score is None:
        return ""
    metric = METRICS[metrics.metric]
    beside = "" if guessed is None else f" (guessing: {metric.show(guessed)})"
    return f"Test {metric.title} {metric.show(metrics.test_score)}{beside}"


def sureness(model: Model, p: np.ndarray) -> str:
    second, first = np.sort(p)[-2:].tolist()
    share = first / ceiling(model.architecture)
    if share < SURE or second > CLOSE_SECOND * first:
        return NOT_SURE
    return "very sure" if share >= VERY_SURE else "fairly sure"


def summarise(answers: Sequence[str], unsure: int, verb: str = "say") -> str:
    """Agreement and doubt. `unsure` of the networks are not sure of their answers."""
    camps, count = Counter(answers).most_common(), len(answers)
    if len(camps) == 1:
        who = {1: f"The network {verb}s", 2: f"Both networks {verb}"}
        sentence = f"{who.get(count, f'All {count} networks {verb}')} {answers[0]}."
    else:
        said = [f"{_count(size)} {verb}{'s' * (size == 1)} {answer}" for answer, size in camps]
        sentence = f"The networks disagree: {', '.join(said[:-1])} and {said[-1]}."
    if unsure == count:
        sentence += " None of them is sure." if count > 1 else " It is not sure."
    elif unsure:
        sentence += f" {_count(unsure).capitalize()} {'is' if unsure == 1 else 'are'} not sure."
    return sentence


def summarise_amounts(values: Sequence[float], unit: str) -> str:
    low, high = amount(min(values), unit), amount(max(values), unit)
    if low == high:
        return summarise([low] * len(values), 0)
    return f"The networks say from {low} to {high}."


def _count(number: int) -> str:
    return COUNTS[number] if number < len(COUNTS) else str(number)
