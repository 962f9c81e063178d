"""Pictures of three shapes in any place, size and colour: made here, since no photos ship."""

import numpy as np
from PIL import Image, ImageDraw

from mlp_core.data.description import PHOTO_SHAPE, PHOTO_SIDE, Dataset, Split

SHAPES = Dataset(
    name="scattered-shapes",
    title="Scattered shapes",
    kind="photo",
    shape=PHOTO_SHAPE,
    classes=("circle", "star", "triangle"),
    sizes=(60, 60, 30),
    fingerprint="01",  # to be counted up whenever the pictures change
    photo_side=PHOTO_SIDE,
)
OUTLINES = [1] * 60, [1, 0.45] * 5, [1] * 3  # each corner's distance from the middle
FINER = 3  # times, they are drawn, for smooth edges


def draw_all() -> Split:
    rng = np.random.RandomState(0)  # a stream that is fixed
    labels = np.arange(sum(SHAPES.sizes)) % len(OUTLINES)
    return Split(np.array([_draw(OUTLINES[label], rng) for label in labels]), labels)


def _draw(outline: list[float] | list[int], rng: np.random.RandomState) -> np.ndarray:
    side = FINER * PHOTO_SIDE
    dark, light = rng.randint(0, 110, (3, 3, 3)), rng.randint(150, 256, (3, 3, 3))
    ground, colours = (dark, light) if rng.rand() < 0.5 else (light, dark)
    picture = Image.fromarray(ground.astype(np.uint8)).resize((side, side))
    radius = rng.uniform(0.18, 0.34) * side
    angles = rng.uniform(0, 2 * np.pi) + np.linspace(0, 2 * np.pi, len(outline), endpoint=False)
    corners = radius * np.c_[outline] * np.c_[np.cos(angles), np.sin(angles)]
    corners += rng.uniform(radius, side - radius, 2)
    ImageDraw.Draw(picture).polygon(corners.ravel().tolist(), tuple(colours[0, 0].tolist()))
    return np.array(picture.reduce(FINER))
