"""Everything on the Predict page that changes with the input."""

import gc
import threading

import numpy as np
import streamlit as st

from mlp_core.analysis.familiarity import known_examples, unfamiliar
from mlp_core.data.description import Dataset
from mlp_core.data.kinds.ink.strokes import drawing_to_digit
from mlp_core.data.sources.shipped import MNIST
from mlp_core.errors import LabError
from mlp_core.ui.inputs import Input, label_text
from mlp_core.ui.inputs.current import face_of, received
from mlp_core.ui.inputs.pen import Parts
from mlp_core.ui.kit.library import Choice, shipped
from mlp_core.ui.predict.cards import Answer, answer_of, card, silent_card
from mlp_core.ui.predict.correction import checksum
from mlp_core.ui.predict.unfamiliar import nearest_photos, no_number_notice, notice
from mlp_core.ui.predict.words import NOT_SURE, summarise, summarise_amounts
from mlp_core.ui.widgets.markup import Html, tag

FACE = 60  # pixels
SHORT_NAME = 3  # letters of a class's name that the phone's strip shows large


def answers(
    dataset: Dataset, choices: list[Choice], invitation: str, chosen: Input | None
) -> Parts:
    given, cards = _ask_all(dataset, choices, chosen)
    if not given:
        return {"answers": cards}
    if chosen is None:
        return {"answers": tag("div", tag("div.lab-heading", _summary(invitation)), cards)}
    # Features tell better than pixels what a photo is like, so they judge it if a model has them.
    datasets = [answer.model.dataset for answer in given]
    dataset = next((each for each in datasets if each.kind == "features"), dataset)
    chosen, is_mixed = chosen.given_to(dataset), len({each.kind for each in datasets}) > 1
    doubt = Html() if chosen.moving else _doubt(dataset, given, chosen)
    verdict = doubt or _summary(_sentence(dataset, given, chosen))
    heading = tag("div.lab-heading", received(chosen, dataset, FACE, True, is_mixed), verdict)
    if dataset.kind == "features" and not doubt:
        cards = tag("div", cards, nearest_photos(dataset, chosen.values))
    strip = _strip(dataset, given, chosen, bool(doubt))
    return {"answers": tag("div", heading, cards, strip, data_input=checksum(chosen))}


@st.cache_resource(show_spinner=False)  # once, even if a whole class arrives together
def warm_up() -> None:
    """The first answer loads code that later ones do not. Give it before anyone draws."""
    one = drawing_to_digit([np.array([[140, 40], [140, 240]])])
    answers(MNIST, shipped(MNIST), "", Input(one, None, ""))
    threading.Thread(target=known_examples, args=[MNIST], daemon=True).start()  # for the notice
    gc.freeze()  # or the collector would walk through all of PyTorch now and then, mid-stroke


def _ask_all(
    dataset: Dataset, choices: list[Choice], chosen: Input | None
) -> tuple[list[Answer], Html]:
    """A run that is gone, damaged or still without weights says so on its own card."""
    given, cards = [], []
    for choice in choices:
        try:
            given.append(answer_of(dataset, choice, chosen))
            cards.append(card(given[-1], chosen))
        except LabError as error:
            cards.append(silent_card(choice, str(error)))
    return given, tag("div.lab-cards", *cards)


def _summary(sentence: str) -> Html:
    return tag("div.lab-note.lab-summary", sentence, role="status")


def _sentence(dataset: Dataset, given: list[Answer], chosen: Input) -> str:
    readings = [answer.reading for answer in given]
    if not dataset.classes:
        sentence = summarise_amounts([answer.value or 0 for answer in given], dataset.label_unit)
    elif chosen.number:
        sentence = summarise(readings, 0, "read")
        sentence += " Click a digit to see it on the cards." * (len(chosen.number.symbols) > 1)
    else:
        sentence = summarise(readings, sum(answer.sureness == NOT_SURE for answer in given))
    if chosen.label is not None:
        sentence += f" The true label is {_truth(dataset, chosen.label)}."
    return f"So far, {sentence[0].lower()}{sentence[1:]}" if chosen.moving else sentence


def _truth(dataset: Dataset, label: str) -> str:
    return label if dataset.classes else label_text(dataset, float(label))


def _doubt(dataset: Dataset, given: list[Answer], chosen: Input) -> Html:
    """Empty if the input is familiar. Of several digits, any that is not spoils the reading."""
    if chosen.no_number:
        return tag("div.lab-doubt", no_number_notice())
    model, values, which = given[0].model, chosen.values, Html()
    if number := chosen.number:
        images = np.stack([symbol.image for symbol in number.symbols])
        if not (odd := np.flatnonzero(unfamiliar(dataset, images, model)).tolist()):
            return Html()
        place = number.place if number.place in odd else odd[0]
        values, which = images[place], tag("span.lab-muted", f"Part {place + 1} of {len(images)}")
    said = notice(dataset, values, model)
    return said and tag("div.lab-doubt", which, said)


def _strip(dataset: Dataset, given: list[Answer], chosen: Input, doubtful: bool) -> Html:
    """For phones, where the cards lie below the input."""
    cells = [face_of(chosen, dataset)] * (dataset.noun != "row")
    if chosen.label is not None:
        cells.append(tag("div", tag("b", _truth(dataset, chosen.label)), "true label"))
    for answer in given:
        wrong = answer.is_right is False
        said = tag("b.lab-wrong" if wrong else "b", answer.reading)
        colour = f"--colour:{answer.choice.style.colour}"
        cells.append(tag("div.network", said, "✗ " * wrong, answer.name.short, style=colour))
    doubt = tag("p.lab-doubt", f"Unlike any training {dataset.noun}: these answers mean little.")
    is_short = dataset.classes and max(map(len, dataset.classes)) <= SHORT_NAME
    kind = "div.lab-strip" if is_short else "div.lab-strip.words"
    return tag(kind, *[doubt] * doubtful, *cells, aria_hidden="true")
