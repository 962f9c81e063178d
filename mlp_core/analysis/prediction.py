"""From a user's file to what models make of it. `mlp-lab predict` prints these."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
import numpy as np

from mlp_core.analysis.familiarity import unfamiliar
from mlp_core.data.datasets import is_available
from mlp_core.data.description import Dataset
from mlp_core.data.kinds import Reader, kind_of
from mlp_core.data.kinds.ink.scanning.finding import WHOLE
from mlp_core.data.kinds.ink.symbols import Symbol, read_symbols, text_of
from mlp_core.errors import LabError
from mlp_core.models.model import Model
from mlp_core.models.tasks import softmax
from mlp_core.numbers import amount
from mlp_core.runs.run import LOCAL

INPUTS_AT_ONCE = 200

T = TypeVar("T")


class Prediction(NamedTuple):
    """A model's answer for one input. For a number, `label` and `probabilities` are None.

    They are for a regression too, which has a `value`, and NaN for its `confidence`.
    """

    text: str  # the class name, all digits and signs in reading order, or an amount with its unit
    label: int | None
    probabilities: np.ndarray | None
    confidence: float  # the probability of `text`: of several digits, the product of theirs
    unfamiliar: bool  # it, or one of its digits, is unlike the training data; or it is no number
    value: float | None = None  # in the label's unit


class Answered(NamedTuple):
    place: str  # what to add to the file's name, such as ":12"
    truth: str | None  # the label, if the file has one
    predictions: list[Prediction]  # one for each model, or none after an error
    error: str = ""


class _Read(NamedTuple):
    place: str
    parts: list[Symbol]  # one model input, or one for each digit
    truth: str | None = None
    error: str = ""


def predict_file(models: Sequence[Model], path: Path, drawings: bool = False) -> Iterator[Answered]:
    """Each input of a picture, a table or a drawings file, in order. A bad one stops no other."""
    if drawings and any(model.dataset.kind != "ink" for model in models):
        raise LabError("Only a model of ink reads drawings.")
    # A model of digits has a number split for it, and each model of a table fills gaps its own way.
    ways = [(m.dataset.is_digits, m.dataset.columns, m.dataset.inputs) for m in models]
    groups = [
        [m for m, w in zip(models, ways, strict=True) if w == way] for way in dict.fromkeys(ways)
    ]
    order = [model for group in groups for model in group]
    places = [order.index(model) for model in models]
    for answers in zip(*(_answer(group, path, drawings) for group in groups), strict=True):
        if failed := next((answer for answer in answers if answer.error), None):
            yield failed
        else:
            predictions = [p for answer in answers for p in answer.predictions]
            yield answers[0]._replace(predictions=[predictions[place] for place in places])


def with_examples(dataset: Dataset) -> Dataset:
    """An exported model names no owner, but its data set may be on this computer's own shelf."""
    own = msgspec.structs.replace(dataset, owner=LOCAL)
    return own if is_available(own) and not is_available(dataset) else dataset


def _answer(models: list[Model], path: Path, drawings: bool) -> Iterator[Answered]:
    datasets = {model: with_examples(model.dataset) for model in models}
    for batch in _batches(_inputs(models[0].dataset, path, drawings)):
        parts = [part.image for read in batch for part in read.parts]
        inputs, columns = np.array(parts), []
        verdicts: dict[Dataset, list[bool]] = {}
        for model in models if parts else []:
            if (dataset := datasets[model]) not in verdicts:
                verdicts[dataset] = unfamiliar(dataset, inputs, model).tolist()
            columns.append(predictions_for(model, inputs, verdicts[dataset]))
        start = 0
        for place, own, truth, error in batch:
            rows = slice(start, start := start + len(own))
            joined = [_joined(own, column[rows]) for column in columns if own]
            yield Answered(place, truth, joined, error)


def predictions_for(model: Model, inputs: np.ndarray, verdicts: list[bool]) -> list[Prediction]:
    """`verdicts` says which inputs are unfamiliar."""
    outputs, unit = model.unchecked_logits(inputs).astype(np.float64), model.dataset.label_unit
    if model.architecture.is_regression:
        pairs = zip(outputs[:, 0].tolist(), verdicts, strict=True)
        return [Prediction(amount(v, unit), None, None, math.nan, odd, v) for v, odd in pairs]
    p = softmax(outputs)
    labels, confidences = p.argmax(axis=1).tolist(), p.max(axis=1).tolist()
    texts = (model.dataset.classes[label] for label in labels)
    return list(map(Prediction, texts, labels, p, confidences, verdicts))


def _joined(symbols: list[Symbol], digits: list[Prediction]) -> Prediction:
    odd = symbols[0].no_number or any(digit.unfamiliar for digit in digits)
    if len(symbols) == 1 and not symbols[0].signs:
        return digits[0]._replace(unfamiliar=odd)
    text = text_of(symbols, (digit.text for digit in digits), between_lines="")
    return Prediction(text, None, None, math.prod(digit.confidence for digit in digits), odd)


def _inputs(dataset: Dataset, path: Path, drawings: bool) -> Iterator[_Read]:
    def single(read: Reader) -> tuple[list[Symbol], str | None]:
        values, truth = read()
        return [Symbol(values, WHOLE)], truth

    if dataset.kind == "ink":
        readers = read_symbols(dataset, path, drawings)
    else:
        readers = ((at, partial(single, r)) for at, r in kind_of(dataset).read(dataset, path))
    for place, read in readers:
        try:
            yield _Read(place, *read())
        except LabError as error:
            yield _Read(place, [], error=str(error))


def _batches(items: Iterable[T]) -> Iterator[list[T]]:
    """If a file breaks off, what came before is still answered."""
    batch: list[T] = []
    try:
        for item in items:
            batch.append(item)
            if len(batch) == INPUTS_AT_ONCE:
                yield batch
                batch = []
    except LabError:
        yield batch
        raise
    yield batch
