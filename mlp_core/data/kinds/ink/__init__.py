"""Ink: pen strokes or a picture of writing, prepared as 28 × 28 like MNIST."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageOps

from mlp_core.data.description import Dataset
from mlp_core.data.kinds.ink.scanning.finding import WHOLE, Symbol, find_symbols
from mlp_core.data.kinds.ink.scanning.looks import is_small, is_writing
from mlp_core.data.kinds.ink.strokes import SIDE, Stroke, drawing_to_digit
from mlp_core.data.kinds.pixels import as_inputs, encode, fit
from mlp_core.data.pictures import picture_thread

if TYPE_CHECKING:
    from torch import Generator, Tensor

__all__ = ["as_inputs", "augment", "encode", "expects", "fit", "shape_of", "statistics"]

SHAPE = (SIDE, SIDE)
LIGHT_WARP = 0.4  # of the full strength


def shape_of(dataset: Dataset) -> tuple[int, ...]:
    return SHAPE


def expects(dataset: Dataset) -> list[str]:
    if not dataset.centred:
        return [
            "Grey pixels from 0 to 255, as in the pictures that it was trained on. Crop the middle",
            "to a square and scale that: ImageOps.fit(picture.convert('L'), (28, 28), Image.BOX).",
        ]
    return [
        "Grey pixels from 0 to 255, light on black: invert dark ink, and make its paper 0.",
        "Crop to the ink, scale it to fit 20 x 20 with strokes about 2 pixels wide, and place it",
        "in 28 x 28 with its centre of mass in the middle. A plain resize gives wrong answers.",
    ]


def prepare(dataset: Dataset, picture: Image.Image, centre: bool = True) -> np.ndarray:
    """What the models receive for a decoded picture. Without `centre`, the ink stays in place."""
    return picture_thread.submit(_symbols, dataset, picture, centre, False).result()[0].image


def symbols_in_picture(dataset: Dataset, picture: Image.Image, centre: bool = True) -> list[Symbol]:
    """The same with its box, as shares of the picture, and for each digit of a number."""
    split = centre and dataset.is_digits
    return picture_thread.submit(_symbols, dataset, picture, centre, split).result()


def _symbols(dataset: Dataset, picture: Image.Image, centre: bool, split: bool) -> list[Symbol]:
    if not dataset.centred and (is_small(picture) or not is_writing(picture)):
        return [Symbol(_as_it_is(picture), WHOLE)]
    return find_symbols(picture, centre and dataset.centred, not dataset.is_digits, split)


def _as_it_is(picture: Image.Image) -> np.ndarray:
    """For grey pictures that are not writing, such as Fashion-MNIST's."""
    on_black = Image.alpha_composite(Image.new("RGBA", picture.size, "black"), picture)
    return np.array(ImageOps.fit(on_black.convert("L"), SHAPE, Image.Resampling.BOX))


def prepare_drawing(dataset: Dataset, strokes: Sequence[Stroke], centre: bool = True) -> np.ndarray:
    return drawing_to_digit(strokes, centre and dataset.centred, taps=not dataset.is_digits)


def statistics(dataset: Dataset, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """None is needed: paper is 0 and ink is 1."""
    return np.zeros(dataset.in_size, np.float32), np.ones(dataset.in_size, np.float32)


def augment(dataset: Dataset, inputs: Tensor, full: bool, generator: Generator) -> Tensor:
    from mlp_core.data.kinds.ink.warp import warp_digits  # predicting does without PyTorch

    return warp_digits(inputs, 1.0 if full else LIGHT_WARP, generator)
