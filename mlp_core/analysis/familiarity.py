"""Whether an input is unlike anything in the training data.

A network cannot say so itself: its probabilities add up to 1 for a smiley too. So no network is
asked. An input is unfamiliar if it lies further from the nearest training example than nearly
every validation example does. Writing is also unfamiliar if it has far more lines than any: by its
outline, a smiley is a good 0.
"""

import io
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from mlp_core.analysis.descriptors import crossings, is_grey, picture_descriptors
from mlp_core.caching import remembered
from mlp_core.data.datasets import input_statistics, is_available, load_split
from mlp_core.data.description import Dataset, Split
from mlp_core.data.kinds.features import WHAT
from mlp_core.data.kinds.ink.synthetic import BLOCK, synthetic_block
from mlp_core.data.sources.shipped import is_shipped
from mlp_core.errors import LabError
from mlp_core.models.model import Model
from mlp_core.paths import ASSETS

FALSE_ALARMS = 0.02  # the share of validation examples that lie past the limit
ENOUGH_TO_JUDGE_BY = 500  # with fewer validation examples, training examples make up the number
MOST_TO_JUDGE_BY = 5000
CAUTION = 0.5  # a limit that comes from n examples is widened by CAUTION / √n
CROSSINGS_ALARMS, CROSSINGS_CAUTION = 0.002, 2  # the same two for the limit on crossings

# The training examples that are compared with: as many as one verdict can pass in a millisecond.
MOST_WRITING, MOST_PHOTOS, SYNTHETIC_BLOCKS = 10_000, 4000, 20
MOST_NUMBERS = 2_000_000  # of a table

# Between features of length 1, this is a cosine of 0.3. A varied set's own limit would be wider.
UNRELATED = 1.18

AXES = 80  # the directions that are kept of a picture's descriptors
FEWEST_FOR_AXES = 2000  # examples; fewer do not show which directions matter
LEAST_SPREAD = 1e-3  # of the mean variance along the axes

# Rows and points are measured in deviations. An ordinary one just past the limit would look like
# any other, so theirs is wider. It is never so tight that one other category, √2, is too much.
ROW_ALLOWANCE, LEAST_ROW_LIMIT, LEAST_POINT_LIMIT = 1.5, 1.5, 0.4
FARTHEST = 1e6  # deviations; beyond, squares would lose their digits
FAR_FROM_THE_MEAN = 6  # deviations in one column, where only a model's own statistics are left

DISTANCES_AT_ONCE = 2**20
FIRST_LOOK = 500  # examples; most familiar inputs are close to one of the first few


@dataclass(frozen=True, eq=False)
class Neighbours:
    """A data set's training examples, as places in a space where near means alike."""

    dataset: Dataset
    centre: np.ndarray
    axes: np.ndarray  # (descriptors, dimensions), or (descriptors,) if each is only scaled
    known: np.ndarray  # (examples, dimensions)
    limit: float  # on the distance to the nearest of them
    most_crossings: float = np.inf  # of writing

    def places(self, inputs: np.ndarray) -> np.ndarray:
        descriptors = _descriptors(self.dataset, inputs) - self.centre
        places = descriptors @ self.axes if self.axes.ndim == 2 else descriptors * self.axes
        return places.clip(-FARTHEST, FARTHEST).astype(np.float32)

    def unfamiliar(self, inputs: np.ndarray) -> np.ndarray:
        places = self.places(inputs)
        far = self.distances(places, slice(FIRST_LOOK)) > self.limit
        if far.any() and len(self.known) > FIRST_LOOK:
            far[far] = self.distances(places[far], slice(FIRST_LOOK, None)) > self.limit
        return far | (crossings(inputs) > self.most_crossings) if is_grey(self.dataset) else far

    def nearest(self, values: np.ndarray, count: int) -> np.ndarray:
        """The rows of `known` that are closest to one input, the closest first."""
        squares = self._squares(self.places(values[None]), slice(None))[0]
        rows = np.argpartition(squares, min(count, len(squares) - 1))[:count]
        return rows[squares[rows].argsort()]

    def distances(self, places: np.ndarray, among: slice = slice(None)) -> np.ndarray:
        """From each place to the nearest known one."""
        step = max(1, DISTANCES_AT_ONCE // len(self.known[among]))
        pieces = np.split(places, range(step, len(places), step))
        rows = np.concatenate([self._squares(piece, among).argmin(axis=1) for piece in pieces])
        return np.linalg.norm(places - self.known[among][rows], axis=1)

    def _squares(self, places: np.ndarray, among: slice) -> np.ndarray:
        """|place − known|², less |place|², which is the same along a row."""
        squares = -2 * places @ self.known[among].T
        squares += self._lengths[among]
        return squares

    @cached_property
    def _lengths(self) -> np.ndarray:
        return (self.known**2).sum(axis=1)


def neighbours_if_any(dataset: Dataset) -> Neighbours | None:
    """None if the examples are gone or damaged, which must not keep a model from answering."""
    if is_shipped(dataset) or (dataset.train_size > 1 and is_available(dataset)):
        with suppress(LabError):
            return neighbours_of(dataset)
    return None


def unfamiliar(dataset: Dataset, inputs: np.ndarray, model: Model | None = None) -> np.ndarray:
    """A truth value for each of (N, *dataset.shape) inputs.

    Without the examples, a `model` still knows the mean and deviation of a table's columns.
    Pictures then all pass.
    """
    if neighbours := neighbours_if_any(dataset):
        return neighbours.unfamiliar(inputs)
    if model is None or dataset.noun == "image":
        return np.zeros(len(inputs), bool)
    gaps = np.abs(inputs.astype(np.float64) - model.input_mean)
    return (gaps / model.input_std > FAR_FROM_THE_MEAN).any(axis=1)


def nearest_examples(dataset: Dataset, values: np.ndarray, count: int) -> Split:
    """The training examples that are most like one input; none, if they are not here."""
    if (neighbours := neighbours_if_any(dataset)) and is_available(dataset):
        return known_examples(dataset, neighbours.nearest(values, count))
    return Split(np.empty((0, *dataset.shape)), np.empty(0, np.int64))


def known_examples(dataset: Dataset, rows: np.ndarray | None = None) -> Split:
    """Those of `Neighbours.known`: the first training examples, then any synthetic digits."""
    most = MOST_WRITING if is_grey(dataset) else MOST_PHOTOS
    most = most if dataset.noun == "image" else MOST_NUMBERS // dataset.in_size
    real = load_split(dataset, "train").take(slice(most))
    if not dataset.synthetic_digits:
        return real if rows is None else real.take(rows)
    count = len(real.labels)

    def example(row: int) -> tuple[np.ndarray, int]:
        block, place = divmod(row - count, BLOCK)
        split, place = (real, row) if row < count else (synthetic_block(block), place)
        return split.inputs[place], split.labels[place]

    wanted = range(count + SYNTHETIC_BLOCKS * BLOCK) if rows is None else rows.tolist()
    return Split(*map(np.array, zip(*map(example, wanted), strict=True)))


@remembered
def neighbours_of(dataset: Dataset) -> Neighbours:
    """The shipped ones are stored, so that the first answer needs no data set."""
    if not is_shipped(dataset):
        return fit_neighbours(dataset)
    with np.load(stored_path(dataset)) as file:
        known = file["known"] * file["unit"]
        return Neighbours(dataset, file["centre"], file["axes"], known, *file["limits"].tolist())


def fit_neighbours(dataset: Dataset) -> Neighbours:
    inputs, labels = known_examples(dataset)
    descriptors = _descriptors(dataset, inputs)
    centre = descriptors.mean(axis=0)
    axes: np.ndarray = np.ones(descriptors.shape[1], np.float32)
    if dataset.noun != "image":
        axes = 1 / input_statistics(dataset)[1][: len(centre)].astype(np.float64)
    elif dataset.is_pictures and len(labels) >= FEWEST_FOR_AXES:
        axes = _whitened_axes(descriptors - centre, labels)
    known = (descriptors - centre) @ axes if axes.ndim == 2 else (descriptors - centre) * axes
    neighbours = Neighbours(dataset, centre, axes, known.astype(np.float32), limit=np.inf)
    if is_grey(dataset):
        most = float(np.quantile(crossings(inputs), 1 - CROSSINGS_ALARMS, method="higher"))
        most *= 1 + CROSSINGS_CAUTION / len(labels) ** 0.5
        neighbours = replace(neighbours, most_crossings=most)
    return replace(neighbours, limit=_limit(neighbours))


def stored_path(dataset: Dataset) -> Path:
    return ASSETS / "familiar" / f"{dataset.name}.npz"


def to_npz(neighbours: Neighbours) -> bytes:
    """With a byte for each number of a place."""
    unit, content = np.abs(neighbours.known).max() / np.iinfo(np.int8).max, io.BytesIO()
    known = (neighbours.known / unit).round().astype(np.int8)
    limits = [neighbours.limit, neighbours.most_crossings]
    np.savez_compressed(
        content,
        centre=neighbours.centre,
        axes=neighbours.axes,
        known=known,
        unit=unit,
        limits=limits,
    )
    return content.getvalue()


def _descriptors(dataset: Dataset, inputs: np.ndarray) -> np.ndarray:
    if dataset.is_pictures:
        return picture_descriptors(dataset, inputs)
    if dataset.kind == "features":  # what it shows, whatever its pose and colours
        return inputs[:, WHAT] / np.linalg.norm(inputs[:, WHAT], axis=1, keepdims=True).clip(1e-9)
    return (inputs[:, :2] if dataset.cloud else inputs).astype(np.float64)  # features add nothing


def _whitened_axes(descriptors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The principal axes, scaled so that what varies much within a class counts for less."""
    principal = np.linalg.eigh(descriptors.T @ descriptors).eigenvectors[:, -AXES:]
    within = (descriptors @ principal).astype(np.float64)
    for label in np.unique(labels):
        within[labels == label] -= within[labels == label].mean(axis=0)
    variances, turned = np.linalg.eigh(np.cov(within.T))
    least = LEAST_SPREAD * variances.mean() + np.finfo(np.float32).eps
    return (principal @ turned / np.sqrt(np.maximum(variances, least))).astype(np.float32)


def _limit(neighbours: Neighbours) -> float:
    """How far from the training examples nearly all other examples of the data set stay."""
    dataset, known = neighbours.dataset, neighbours.known
    validation = load_split(dataset, "validation").inputs[:MOST_TO_JUDGE_BY]
    distances = list(neighbours.distances(neighbours.places(validation))) if len(validation) else []
    held_out = float(np.quantile(distances or [0], 1 - FALSE_ALARMS, method="higher"))
    for place in known[: max(0, ENOUGH_TO_JUDGE_BY - len(distances))]:
        others = np.linalg.norm(known - place, axis=1)
        if others.any():  # a copy of an example says nothing on how far a new one may be
            distances.append(others[others > 0].min())
    limit = float(np.quantile(distances or [0], 1 - FALSE_ALARMS, method="higher"))
    if dataset.photo_side:  # the frames of a burst are far closer to each other than new ones
        limit = max(limit, held_out)
    limit *= 1 + CAUTION / max(1, len(distances)) ** 0.5
    if dataset.noun == "image":
        return min(max(limit, LEAST_SPREAD), UNRELATED if dataset.kind == "features" else np.inf)
    return max(ROW_ALLOWANCE * limit, LEAST_POINT_LIMIT if dataset.cloud else LEAST_ROW_LIMIT)
