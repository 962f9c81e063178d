"""Data sets of points in a plane: classes to tell apart, and curves to fit.

Each is a function, so its description is all it needs.
"""

import hashlib
from collections.abc import Callable
from functools import lru_cache

import msgspec
import numpy as np

from mlp_core.data.collection import FREE, Collection
from mlp_core.data.description import REACH, Cloud, Column, Dataset, Split
from mlp_core.data.kinds import points
from mlp_core.data.splits import deal
from mlp_core.errors import LabError

CLASS_NAMES = ("orange", "blue", "green", "pink")
SPIRAL_TURNS = 1.75  # of two arms. More arms are shorter, to keep the same gap between them
RADIUS = 5
RARE_CLASS, ONE_IN = "rare-class", 20

Shape = Callable[[np.ndarray, int, np.random.Generator], np.ndarray]  # labels to (N, 2)


def _polar(radius: np.ndarray | float, angle: np.ndarray) -> np.ndarray:
    return np.stack([radius * np.sin(angle), radius * np.cos(angle)], axis=1)


def circle(labels: np.ndarray, classes: int, rng: np.random.Generator) -> np.ndarray:
    """A disc within rings."""
    ring = labels + rng.uniform(0, 0.6, len(labels))
    return _polar(RADIUS * ring / (classes - 0.4), rng.uniform(0, 2 * np.pi, len(labels)))


def xor(labels: np.ndarray, classes: int, rng: np.random.Generator) -> np.ndarray:
    """Opposite quarters of the plane belong together."""
    side = rng.choice([-1, 1], len(labels))
    return rng.uniform(0.3, RADIUS, (len(labels), 2)) * np.stack([side, side * (1 - 2 * labels)], 1)


def spiral(labels: np.ndarray, classes: int, rng: np.random.Generator) -> np.ndarray:
    along = rng.uniform(0.08, 1, len(labels))
    return _polar(RADIUS * along, 2 * np.pi * (2 * SPIRAL_TURNS * along + labels) / classes)


def moons(labels: np.ndarray, classes: int, rng: np.random.Generator) -> np.ndarray:
    upper = _polar(3.2, rng.uniform(-np.pi / 2, np.pi / 2, len(labels))) - [1.6, 0.8]
    return upper * (1 - 2 * labels)[:, None]


def blobs(labels: np.ndarray, classes: int, rng: np.random.Generator) -> np.ndarray:
    return _polar(3, 2 * np.pi * (labels / classes + 1 / 8)) + rng.normal(0, 0.7, (len(labels), 2))


def rare_class(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A few points at the edge of a crowd, where they are outnumbered nearly everywhere."""
    crowd, few = rng.normal(-0.4, 1.8, (len(labels), 2)), rng.normal(1.5, 1, (len(labels), 2))
    return np.where(labels[:, None], few, crowd)


def wave(x: np.ndarray) -> np.ndarray:
    return 3 * np.sin(0.8 * x)


def steps(x: np.ndarray) -> np.ndarray:
    return np.select([x < -2, x < 2], [-3.0, 3.0], 0.0)


def bump(x: np.ndarray) -> np.ndarray:
    return 6 * np.exp(-((x / 2) ** 2)) - 2.5


SHAPES: dict[str, Shape] = {shape.__name__: shape for shape in (circle, xor, spiral, moons, blobs)}
CURVES = {curve.__name__: curve for curve in (wave, steps, bump)}
MOST_CLASSES = {"circle": 4, "xor": 2, "spiral": 4, "moons": 2, "blobs": 4, "painted": 4}


def parse_cloud(settings: dict[str, object]) -> Cloud:
    try:
        cloud = msgspec.convert(settings, Cloud, strict=False)
    except msgspec.ValidationError as error:
        raise LabError(f"Invalid points: {error}.".replace("`$.", "`")) from error
    if cloud.is_curve and (cloud.features or cloud.classes > 2):
        raise LabError(f"{cloud.shape} is a curve: it has no classes, and x is its one input.")
    if not cloud.is_curve and cloud.classes > (most := MOST_CLASSES.get(cloud.shape, 2)):
        raise LabError(f"{cloud.shape} has at most {most} classes.")
    return cloud


@lru_cache(maxsize=64)
def dataset_of(cloud: Cloud) -> Dataset:
    return msgspec.structs.replace(
        _described(cloud),
        sizes=tuple(len(part.labels) for part in places(cloud)),
        fingerprint=hashlib.sha256(msgspec.json.encode(cloud)).hexdigest()[:16],
    )


def _described(cloud: Cloud) -> Dataset:
    """All that is known before the points are made."""
    inputs = [points.FEATURES[key][0] for key in points.feature_keys(cloud)]
    name = f"{cloud.shape}-curve" if cloud.is_curve else cloud.shape
    return Dataset(
        name=name,
        title=name,
        kind="points",
        shape=(len(inputs),),
        classes=() if cloud.is_curve else CLASS_NAMES[: cloud.classes],
        columns=tuple(map(Column, inputs)),
        label_column="y" if cloud.is_curve else "",
        cloud=cloud,
        task="regress" if cloud.is_curve else "classify",
    )


@lru_cache(maxsize=64)
def places(cloud: Cloud) -> list[Split]:
    """The x and y of the training, validation and test points. On a curve, y is the label."""
    rng = np.random.default_rng(cloud.seed)
    if cloud.shape == "painted":
        rows = np.array([p for p in cloud.painted if p[2] < cloud.classes]).reshape(-1, 3)
        xy, labels = rows[:, :2], rows[:, 2].astype(np.int64)
    elif cloud.is_curve:
        xy = rng.uniform(-RADIUS, RADIUS, (cloud.count, 1))
        noisy = CURVES[cloud.shape](xy[:, 0]) + rng.normal(0, cloud.noise, cloud.count)
        labels = noisy.clip(-REACH, REACH).round(4)
    else:
        turns = np.arange(cloud.count, dtype=np.int64)
        if cloud.shape == RARE_CLASS:
            xy = rare_class(labels := (turns % ONE_IN == 0).astype(np.int64), rng)
        else:
            labels = turns % min(cloud.classes, MOST_CLASSES[cloud.shape])
            xy = SHAPES[cloud.shape](labels, cloud.classes, rng)
        xy = (xy + rng.normal(0, cloud.noise, xy.shape)).clip(-REACH, REACH)
    whole = Split(xy.round(4).astype(np.float32), labels)  # the same on every system
    collection = Collection(_described(cloud), *whole, np.full(len(labels), FREE))
    return [whole.take(rows) for rows in deal(collection, (1 - cloud.train_share) / 2)]


def coordinates(points: Split) -> np.ndarray:
    """(N, 2): where the points of a split are drawn."""
    return np.column_stack([points.inputs, points.labels])[:, :2]


GENERATED = (*SHAPES, RARE_CLASS, *CURVES)
_STANDARD = (parse_cloud({"shape": s, "count": 2000, "train_share": 0.7}) for s in GENERATED)
STANDARD = {dataset.name: dataset for dataset in map(dataset_of, _STANDARD)}
