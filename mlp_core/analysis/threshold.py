"""With two classes: from which probability on to answer the rarer one.

p(positive) > t exactly where its logit leads the other's by more than log(t / (1 − t)), the log
odds of t. Taking those log odds from its last bias gives a plain network with that threshold.
"""

from dataclasses import dataclass, replace

import msgspec
import numpy as np

from mlp_core.analysis.statistics import class_scores
from mlp_core.data.datasets import load_split
from mlp_core.data.description import Dataset
from mlp_core.errors import LabError
from mlp_core.models.architecture import Architecture
from mlp_core.models.layers.linear import Linear
from mlp_core.models.model import Model
from mlp_core.models.tasks import softmax

BEYOND = 1.0  # the first and last threshold, in logits past the examples


@dataclass(frozen=True, eq=False)
class Sweep:
    """Each way in which a threshold divides some examples, from no positive answer to all."""

    log_odds: np.ndarray  # (thresholds,), falling. 0, the model as it is, is among them
    confusions: np.ndarray  # (thresholds, label, answer), where 1 is the positive class

    @property
    def precision(self) -> np.ndarray:
        return class_scores(self.confusions).precision[:, 1]

    @property
    def recall(self) -> np.ndarray:
        return class_scores(self.confusions).recall[:, 1]

    @property
    def f1(self) -> np.ndarray:
        return class_scores(self.confusions).f1[:, 1]

    @property
    def false_alarms(self) -> np.ndarray:
        """The share of the negative examples that are answered positive."""
        return 1 - class_scores(self.confusions).recall[:, 0]

    @property
    def balanced_accuracy(self) -> np.ndarray:
        return (self.recall + 1 - self.false_alarms) / 2

    @property
    def roc_area(self) -> float:
        """Also the chance that a positive example is ranked above a negative one."""
        return float(np.trapezoid(self.recall, self.false_alarms))

    @property
    def average_precision(self) -> float:
        return float(np.nansum(np.diff(self.recall) * self.precision[1:]))

    def best(self, scores: np.ndarray) -> int:
        """The place of the highest score. Of equals, the one that changes the model least."""
        return int(np.lexsort((np.abs(self.log_odds), -scores.round(12)))[0])


def positive_class(dataset: Dataset) -> int:
    """The one that is looked for: the rarer in training, or else the second."""
    first, second = np.bincount(load_split(dataset, "train").labels, minlength=2)
    return int(second <= first)


def sweep(logits: np.ndarray, labels: np.ndarray, positive: int) -> Sweep:
    """Thresholds lie halfway between examples, where rounding cannot move one across."""
    leads = logits[:, positive].astype(np.float64) - logits[:, 1 - positive]
    ends = np.unique(leads)
    cuts = np.r_[ends[0] - BEYOND, (ends[:-1] + ends[1:]) / 2, ends[-1] + BEYOND]
    log_odds, rows = np.union1d(cuts, [0.0])[::-1], []
    for own in leads[labels != positive], leads[labels == positive]:
        below = np.searchsorted(np.sort(own), log_odds, "right" if positive else "left")  # argmax
        rows.append(np.c_[below, len(own) - below])
    return Sweep(log_odds, np.stack(rows, axis=1))


def probability_of(log_odds: float) -> float:
    return float(softmax(np.array([0, log_odds]))[1])


def obstacle(net: Architecture) -> str:
    """Why no threshold can be built into it; empty if one can."""
    if net.depth or net.activation == "none":
        return ""
    return (
        f"This network's scores pass through {net.activation} after its last bias, so no change "
        "of that bias makes a threshold. Train it with a hidden layer, or with no activation."
    )


def with_threshold(model: Model, positive: int, log_odds: float) -> Model:
    if problem := obstacle(model.architecture):
        raise LabError(problem)
    _, name = model.blocks[-1].all(Linear)[0].names
    bias = model.weights[name].copy()
    bias[..., positive] -= log_odds  # an ensemble's logits are the mean of its members'
    _, before = threshold_of(model) or (positive, 0.0)
    recipe = model.card.recipe | {"threshold": [positive, before + log_odds]}
    card = msgspec.structs.replace(model.card, recipe=recipe, evaluation=None)
    return replace(model, weights=model.weights | {name: bias}, card=card)


def threshold_of(model: Model) -> tuple[int, float] | None:
    """The positive class and the log odds, if its card says that they were built in."""
    match model.card.recipe.get("threshold"):
        case [0 | 1 as positive, float(log_odds)] if model.dataset.out_size == 2:
            return (int(positive), log_odds) if np.isfinite(log_odds) else None
    return None
