"""Photos: centre-cropped and scaled to 32 × 32 × 3, like CIFAR-10."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageOps

from mlp_core.data.description import Dataset
from mlp_core.data.kinds import Reader
from mlp_core.data.kinds.pixels import as_inputs, encode, fit
from mlp_core.data.pictures import decode, read_image_file
from mlp_core.errors import LabError

if TYPE_CHECKING:
    from torch import Generator, Tensor

__all__ = ["as_inputs", "augment", "encode", "expects", "fit", "read", "shape_of", "statistics"]

SHAPE = (32, 32, 3)
ONE_COLOUR = 4  # pixel values; a picture that varies less is blank
LEAST_DEVIATION = 12  # or a plain backdrop would turn any change in it into a huge input


def shape_of(dataset: Dataset) -> tuple[int, ...]:
    return SHAPE


def expects(dataset: Dataset) -> list[str]:
    return [
        "Pixels from 0 to 255, as row, column and RGB. Turn a photo upright, crop its middle to a",
        "square and scale that: ImageOps.fit(picture.convert('RGB'), (32, 32)).",
    ]


def prepare(dataset: Dataset, picture: Image.Image) -> np.ndarray:
    """What the models receive for a decoded picture."""
    on_white = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    pixels = np.array(ImageOps.fit(on_white.convert("RGB"), SHAPE[:2]))
    if np.ptp(pixels, axis=(0, 1)).max() < ONE_COLOUR:
        raise LabError("The picture is blank: its middle is all one colour.")
    return pixels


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
