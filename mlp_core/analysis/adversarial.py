"""Small changes to an input that are chosen to make a network wrong.

Training asks how the loss moves with each weight. The same backward pass, one layer further, says
how it moves with each input. Stepping every input a little that way, several times over, is
projected gradient descent (Madry et al., arXiv 1706.06083).
"""

from itertools import product
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from mlp_core.analysis.descriptors import is_grey
from mlp_core.caching import remembered
from mlp_core.data.datasets import is_available, load_split
from mlp_core.data.description import REACH, Dataset
from mlp_core.data.kinds import points
from mlp_core.models.layers.layer import Pass
from mlp_core.models.model import Model
from mlp_core.models.tasks import softmax
from mlp_core.paths import ASSETS

STEPS = 12
LAST_STEP = 0.1  # of the strength. The first step is all of it, and each is a fixed share smaller
NUDGE = 1e-2  # of a point, to see how its features move
GRID = 5  # places a side, from the best of which a point sets out
RIVALS = 9  # the likeliest other classes, each of which is tried where any of them would do
STRENGTHS_AT_ONCE = 8  # in the search for the least one
EXAMPLES_ATTACKED = 300  # for an accuracy
STORED_ATTACKS = ASSETS / "results" / "attacks.json"


class Strengths(NamedTuple):
    """The most that any one input may change: in pixel values, or in its column's deviations."""

    step: float
    most: float
    charted: list[float]
    unit: str


FOR_WRITING = Strengths(1, 128, [0, 4, 8, 12, 16, 24, 32], "of 255")
FOR_PHOTOS = Strengths(1, 32, [0, 1, 2, 3, 4, 6, 8], "of 255")
FOR_ROWS = Strengths(0.01, 4.0, [0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1], "deviations")


class Goal(NamedTuple):
    """To have the answer be `label`, or to have it be anything else. One label an input."""

    labels: np.ndarray
    towards: bool

    def margin(self, logits: np.ndarray) -> np.ndarray:
        """Positive where the goal is reached: how far ahead the wanted answer's logit is."""
        own = logits[np.arange(len(logits)), self.labels]
        margin = (own - self._rivals(logits).max(axis=1)) * (1 if self.towards else -1)
        reached = (logits.argmax(axis=1) == self.labels) == self.towards  # a tie goes to the first
        return np.where(reached, np.maximum(margin, np.finfo(np.float32).tiny), margin)

    def slope(self, logits: np.ndarray) -> np.ndarray:
        """∂margin/∂logits, with log Σ exp for the maximum, so that near rivals count too."""
        slope = -softmax(self._rivals(logits))
        slope[np.arange(len(logits)), self.labels] = 1
        return slope if self.towards else -slope

    def _rivals(self, logits: np.ndarray) -> np.ndarray:
        return np.where(np.arange(logits.shape[1]) == self.labels[:, None], -np.inf, logits)


class Push(Goal):
    """To have a regression's answer rise above `labels` or, unless `towards`, fall below them."""

    def margin(self, logits: np.ndarray) -> np.ndarray:
        return (logits[:, 0] - self.labels) * (1 if self.towards else -1)

    def slope(self, logits: np.ndarray) -> np.ndarray:
        return np.full_like(logits, 1 if self.towards else -1)


def strengths_for(dataset: Dataset) -> Strengths:
    if not dataset.is_pictures:
        return FOR_ROWS
    return FOR_WRITING if is_grey(dataset) else FOR_PHOTOS


def input_gradient(model: Model, p: Pass, delta: np.ndarray) -> np.ndarray:
    """From ∂score/∂logits to ∂score/∂input, (N, in_size), after the forward pass `p`."""
    delta = model.network.back(p, delta)
    return delta / (model.dataset.scale * model.input_std)


def attack(
    model: Model, inputs: np.ndarray, goal: Goal, strength: ArrayLike, just_enough: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Valid inputs within `strength` that come nearest to the goal, and whether each reaches it.

    With `just_enough`, an input is left alone as soon as it does. Each may have its own strength.
    """
    dataset = model.dataset
    strengths = np.broadcast_to(strength, len(inputs))[:, None]
    start, reach, low, high = _bounds(model, inputs, strengths)
    x = _best_on_a_grid(model, goal, low, high) if dataset.cloud else start.copy()
    best, best_margin = _as_inputs(dataset, start).copy(), np.full(len(x), -np.inf)
    rows = np.arange(len(x))  # those that are still being changed
    for size in (*np.geomspace(1, LAST_STEP, STEPS).tolist(), 0):
        tried, aim = _as_inputs(dataset, x[rows]), goal._replace(labels=goal.labels[rows])
        logits = model.network(p := Pass(model.weights), model.standardise(tried))
        margin = aim.margin(logits)
        better = margin > best_margin[rows]
        best[rows[better]], best_margin[rows[better]] = tried[better], margin[better]
        going_on = (margin <= 0) | (not just_enough)
        if not (size and strengths.any() and going_on.any()):
            break
        slope = input_gradient(model, p, aim.slope(logits))
        slope = _along_the_plane(dataset, x[rows], slope) if dataset.cloud else slope
        rows, slope = rows[going_on], slope[going_on]
        x[rows] = (x[rows] + size * reach[rows] * np.sign(slope)).clip(low[rows], high[rows])
    return best.reshape(inputs.shape), best_margin > 0


def fool(
    model: Model, values: np.ndarray, goal: Goal, strength: float, least: float | None = None
) -> np.ndarray:
    """One input, changed by at most `strength`.

    Longer steps can overshoot. The change at the `least` strength is within this one too, and is
    then taken instead.
    """
    (result,), (reached,) = _attack_at(model, values, goal, np.array([strength]))
    if not reached and least is not None and least < strength:
        return fool(model, values, goal, least)
    return result


def least_strength(model: Model, values: np.ndarray, goal: Goal) -> float | None:
    """Each strength is tried, from 0 up. Halving would not do: a greater one may fail."""
    step, most, *_ = strengths_for(model.dataset)
    every = (step * np.arange(round(most / step) + 1)).round(6)
    for some in np.array_split(every, len(every) // STRENGTHS_AT_ONCE):
        for strength in some[_attack_at(model, values, goal, some, just_enough=True)[1]]:
            # Alone, as `fool` will try it: a batch rounds differently.
            if _attack_at(model, values, goal, strength[None], just_enough=True)[1].all():
                return float(strength)
    return None


def accuracy_under_attack(model: Model) -> list[float]:
    """On the first test examples, at each charted strength. What falls to one falls to the next."""
    inputs, labels = load_split(model.dataset, "test").take(slice(EXAMPLES_ATTACKED))
    count, accuracies = len(labels), []
    right = model.logits(inputs).argmax(axis=1) == labels
    for strength in strengths_for(model.dataset).charted:
        if strength and right.any():
            goal = Goal(labels[right], towards=False)
            right[right] = ~attack(model, inputs[right], goal, strength, just_enough=True)[1]
        accuracies.append(int(right.sum()) / count)
    return accuracies


def stored_attacks() -> dict[str, list[float]]:
    """`accuracy_under_attack` by model ID, for shipped models whose data must be downloaded."""
    return msgspec.json.decode(STORED_ATTACKS.read_bytes(), type=dict[str, list[float]])


def movable(dataset: Dataset) -> np.ndarray:
    """Which of a row's inputs may change: a category has no little more or less."""
    if dataset.kind == "features":
        return np.ones(dataset.in_size, bool)
    return np.array([not c.categories for c in dataset.columns for _ in c.categories or [0]])


def _attack_at(
    model: Model, values: np.ndarray, goal: Goal, strengths: np.ndarray, just_enough: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """`attack` on one input, at each strength.

    The way to the runner-up can lead past a class that is nearer, so where it fails, each rival is
    aimed at in turn.
    """

    def aim(labels: np.ndarray, towards: bool, strengths: np.ndarray) -> tuple[np.ndarray, ...]:
        copies = values[None].repeat(len(labels), axis=0)
        return attack(model, copies, Goal(labels, towards), strengths, just_enough)

    results, reached = aim(goal.labels.repeat(len(strengths)), goal.towards, strengths)
    if not (goal.towards or reached.all()):
        ranked = np.argsort(-model.unchecked_logits(values[None])[0])
        rivals = ranked[ranked != goal.labels[0]][:RIVALS]
        rows, labels = np.array(list(product(np.flatnonzero(~reached), rivals))).T
        others, worked = aim(labels, True, strengths[rows])
        for row, other in zip(rows[worked], others[worked], strict=True):
            if not reached[row]:
                results[row], reached[row] = other, True
    return results, reached


def _bounds(model: Model, inputs: np.ndarray, strength: np.ndarray) -> tuple[np.ndarray, ...]:
    """The numbers that can be moved, how far each may go, and their lowest and highest values."""
    dataset, dtype = model.dataset, np.result_type(inputs, np.float32)
    start = inputs.reshape(len(inputs), -1).astype(dtype)
    if dataset.is_pictures:
        reach, (low, high) = strength, np.array([0, 255])
    elif dataset.cloud:
        start, reach = start[:, :2], strength * model.input_std[:2]
        low, high = np.array([-REACH, REACH])
    else:
        reach = strength * model.input_std * movable(dataset)
        low, high = (
            _training_range(dataset) if is_available(dataset) else np.array([-np.inf, np.inf])
        )
    ends = (start - reach).clip(min=low), (start + reach).clip(max=high)
    bounds = reach, np.minimum(ends[0], start), np.maximum(ends[1], start)
    return start, *(part.astype(dtype) for part in bounds)


@remembered
def _training_range(dataset: Dataset) -> np.ndarray:
    """Each column's range in training, which keeps a length from going below 0."""
    inputs = load_split(dataset, "train").inputs
    return np.array([inputs.min(axis=0), inputs.max(axis=0)])


def _as_inputs(dataset: Dataset, x: np.ndarray) -> np.ndarray:
    """Pixels are whole numbers, and a point's features follow from its place."""
    if dataset.cloud:
        return points.encode(dataset, x)
    return x.round() if dataset.is_pictures else x


def _best_on_a_grid(model: Model, goal: Goal, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """In two dimensions the slope often leads past a nearer border, and looking about is cheap."""
    side = np.linspace(0, 1, GRID, dtype=np.float32)
    shares = np.array(list(product(side, repeat=low.shape[1])))
    places = low + shares[:, None] * (high - low)  # (GRID², N, 2)
    margins = [goal.margin(model.unchecked_logits(_as_inputs(model.dataset, xy))) for xy in places]
    return places[np.argmax(margins, axis=0), np.arange(len(low))]


def _along_the_plane(dataset: Dataset, places: np.ndarray, slope: np.ndarray) -> np.ndarray:
    """The chain rule once more, from the features to x and y."""
    moves = [
        points.encode(dataset, places + nudge) - points.encode(dataset, places - nudge)
        for nudge in NUDGE * np.eye(places.shape[1])
    ]
    return np.stack([(slope * move).sum(axis=1) for move in moves], axis=1) / (2 * NUDGE)
