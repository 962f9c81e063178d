"""Photos: stored small, and scaled to 32 × 32 × 3 for a network, like CIFAR-10."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image, ImageOps

from mlp_core.data.description import PHOTO_SHAPE, Dataset
from mlp_core.data.kinds import Reader, kind_of, pixels
from mlp_core.data.kinds.pixels import fit
from mlp_core.data.pictures import decode, read_image_file, working_copy
from mlp_core.errors import LabError

if TYPE_CHECKING:
    from torch import Generator, Tensor

__all__ = ["as_inputs", "augment", "encode", "expects", "fit", "read", "shape_of", "statistics"]

SHAPE = PHOTO_SHAPE
ONE_COLOUR = 4  # pixel values; a picture that varies less is blank
LEAST_DEVIATION = 12  # or a plain backdrop would turn any change in it into a huge input


def shape_of(dataset: Dataset) -> tuple[int, ...]:
    return SHAPE


def expects(dataset: Dataset) -> list[str]:
    if side := dataset.photo_side:
        return [
            "Pixels from 0 to 255, as row, column and RGB. Turn a photo upright, and scale all of",
            f"it: picture.convert('RGB').resize(({side}, {side})).resize((32, 32)).",
        ]
    return [
        "Pixels from 0 to 255, as row, column and RGB. Turn a photo upright, crop its middle to a",
        "square and scale that: ImageOps.fit(picture.convert('RGB'), (32, 32)).",
    ]


def keep(dataset: Dataset, picture: Image.Image) -> np.ndarray:
    """What a collection stores of a decoded picture."""
    white, side = Image.new("RGBA", picture.size, "white"), dataset.photo_side
    photo = Image.alpha_composite(white, picture).convert("RGB")
    stored = np.array(photo.resize((side, side)) if side else ImageOps.fit(photo, SHAPE[:2]))
    if np.ptp(stored, axis=(0, 1)).max() < ONE_COLOUR:
        part = "it" if side else "its middle"
        raise LabError(f"The picture is blank: {part} is all one colour.")
    return stored


def encode(dataset: Dataset, stored: np.ndarray) -> np.ndarray:
    if stored.shape[1:] == SHAPE:
        return stored
    small = [np.asarray(Image.fromarray(photo).resize(SHAPE[:2])) for photo in stored]
    return np.array(small, np.uint8).reshape(len(stored), *SHAPE)


def prepare(dataset: Dataset, picture: Image.Image) -> np.ndarray:
    """What the models receive for a decoded picture: its pixels, or its features."""
    return kind_of(dataset).encode(dataset, keep(dataset, picture)[None])[0]


def as_inputs(dataset: Dataset, data: Any) -> np.ndarray:
    given = np.asarray(data)
    if dataset.photo_side and are_photos(given) and given.shape[1:] != SHAPE:
        return from_arrays(dataset, given)
    return pixels.as_inputs(dataset, given)


def are_photos(given: np.ndarray) -> bool:
    return given.ndim == 4 and given.shape[3] == 3 and given.size > 0


def from_arrays(dataset: Dataset, photos: np.ndarray) -> np.ndarray:
    """Photos of any one size, prepared as their files would be."""
    pixels.check_scale(photos)
    pictures = (Image.fromarray(photo.clip(0, 255).round().astype(np.uint8)) for photo in photos)
    return np.array([prepare(dataset, working_copy(picture)) for picture in pictures])


def read(dataset: Dataset, path: Path) -> Iterator[tuple[str, Reader]]:
    yield "", lambda: (prepare(dataset, decode(read_image_file(path))), None)


def statistics(dataset: Dataset, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mean and deviation of each pixel on a 0-1 scale, without a float copy of all images."""
    rows = inputs.reshape(len(inputs), -1)
    mean = rows.sum(axis=0, dtype=np.uint32) / len(rows)
    square = np.einsum("ij,ij->j", rows, rows, dtype=np.float64) / len(rows)
    deviation = np.sqrt(np.maximum(square - mean**2, LEAST_DEVIATION**2))
    return (mean / 255).astype(np.float32), (deviation / 255).astype(np.float32)


def augment(dataset: Dataset, inputs: Tensor, full: bool, generator: Generator) -> Tensor:
    """Move each picture by a pixel or two, and mirror half of them if that keeps their class."""
    import torch  # predicting does without it, and starts a second sooner

    count, side, device, reach = len(inputs), inputs.shape[1], inputs.device, 2 if full else 1
    shift = torch.randint(-reach, reach + 1, (2, count, 1), generator=generator, device=device)
    rows, columns = (torch.arange(side, device=device) + shift).clamp(0, side - 1)
    if dataset.mirror:
        mirrored = torch.rand(count, 1, generator=generator, device=device) < 0.5
        columns = torch.where(mirrored, side - 1 - columns, columns)
    source = (rows[:, :, None] * side + columns[:, None, :]).view(count, -1, 1)
    return inputs.view(count, -1, 3).gather(1, source.expand(-1, -1, 3)).view_as(inputs)
