"""How each kind of data is given and shown. Each kind is one module with the face of `Look`."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import NamedTuple, Protocol, cast

import numpy as np
from PIL.Image import Image

from mlp_core.data.description import Dataset
from mlp_core.data.kinds import kind_of
from mlp_core.data.kinds.ink.symbols import Symbol
from mlp_core.numbers import amount
from mlp_core.ui.widgets import pictures
from mlp_core.ui.widgets.markup import Html


class Number(NamedTuple):
    """Several digits in one drawing or picture, or one with a sign."""

    symbols: list[Symbol]  # in reading order
    picks: list[str]  # what a click on each reports
    place: int  # of the one that is being looked at
    is_picked: bool = False  # by a click
    ground: Html = Html()  # the picture that they are in, unless that is the canvas


class Input(NamedTuple):
    values: np.ndarray  # exactly what the models receive
    label: str | None  # where known: its class, or its amount as text that float() reads
    origin: str
    number: Number | None = None  # if it is one digit of several
    moving: bool = False  # the pen is still drawing it
    no_number: bool = False  # it is writing with marks that have no place in a number
    photo: np.ndarray | None = None  # as it would be stored, to give pixels or features

    def given_to(self, dataset: Dataset) -> "Input":
        """With the values that a model of this data set receives."""
        if self.photo is None or self.values.shape == dataset.shape:
            return self
        return self._replace(values=kind_of(dataset).encode(dataset, self.photo[None])[0])


FrameReader = Callable[[Image], Input]  # it may not call Streamlit: see pen.py


class Source(NamedTuple):
    """A way to give an input."""

    read: Callable[[Dataset], Input | None]  # shows its controls, and returns what they hold
    invitation: Callable[[Dataset], str]
    tools: Callable[[], None] = lambda: None  # further controls, not redrawn for each answer
    recall: Callable[[Dataset], Input] | None = None  # what `read` gives, from the address alone
    frames: Callable[[Dataset], FrameReader] | None = None  # the camera's: `read` for any frame


class Look(Protocol):
    SOURCES: dict[str, Source]  # the first is the default
    NARROWEST_CELL: float  # of a gallery, in rem
    EVIDENCE: str  # what `evidence` shows

    def face(
        self, dataset: Dataset, values: np.ndarray, alt: str = "", size: int | None = None
    ) -> Html:
        """One example, small."""

    def evidence(self, dataset: Dataset, values: np.ndarray, shares: np.ndarray, alt: str) -> Html:
        """For a card: how much each part of an input spoke for the answer."""

    def weights(self, dataset: Dataset, weights: np.ndarray) -> Html:
        """A first-layer unit's weights, with a line on how to read them."""


def look_of(dataset: Dataset) -> Look:
    return cast(Look, import_module(f"{__name__}.{dataset.kind}"))


def label_text(dataset: Dataset, label: float) -> str:
    """A label or an answer as people read it: the name of a class, or an amount in its unit."""
    if dataset.task == "regress":
        return amount(label, dataset.label_unit)
    return dataset.classes[int(label)]


def thumbnail(
    dataset: Dataset,
    values: np.ndarray,
    *captions: object,
    pick: int | None = None,
    chosen: bool = False,
) -> Html:
    face = look_of(dataset).face(dataset, values)
    return pictures.thumbnail(face, *captions, pick=pick, chosen=chosen)


def gallery(dataset: Dataset, cells: Iterable[Html], cell_rem: float = 0) -> Html:
    return pictures.gallery(cells, max(cell_rem, look_of(dataset).NARROWEST_CELL))
