"""A trained network, as everything else sees it: inputs in, answers out."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any

import msgspec
import numpy as np

from mlp_core.data.description import Dataset
from mlp_core.data.kinds import kind_of
from mlp_core.errors import LabError
from mlp_core.models.architecture import Architecture
from mlp_core.models.arrays import Weights
from mlp_core.models.layers.chain import Chain
from mlp_core.models.layers.layer import Pass
from mlp_core.models.layers.rescale import Rescale
from mlp_core.models.network import blocks_of, network_of
from mlp_core.models.tasks import MetricName, Score, Task, make_task, softmax

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Value = Annotated[float, msgspec.Meta(le=1)]
ROWS_AT_ONCE = 1000


class Metrics(msgspec.Struct, frozen=True):
    """The scores are by `metric`. The baseline is the test score of an answer that never varies."""

    step: Annotated[int, msgspec.Meta(ge=0, le=2**53)] = 0
    train_seconds: float = 0.0
    val_accuracy: Share | None = None
    test_accuracy: Share | None = None
    metric: MetricName = "accuracy"
    val_score: Value | None = None
    test_score: Value | None = None
    baseline_score: Value | None = None
    test_rmse: float | None = None  # of a regression, in the label's unit
    baseline_rmse: float | None = None

    def __post_init__(self) -> None:
        if self.metric == "accuracy":
            msgspec.structs.force_setattr(self, "val_score", self.val_accuracy)
            msgspec.structs.force_setattr(self, "test_score", self.test_accuracy)

    def validated(self, score: Score) -> "Metrics":
        return msgspec.structs.replace(self, val_accuracy=score.accuracy, val_score=score.value)


class Card(msgspec.Struct, frozen=True):
    """What a model says about itself. The last three are read by the folders that wrote them."""

    metrics: Metrics = Metrics()
    recipe: dict[str, Any] = {}
    history: list[dict[str, Any]] = []
    evaluation: dict[str, Any] | None = None


def standardise(
    dataset: Dataset, inputs: np.ndarray, mean: np.ndarray, std: np.ndarray, dtype: np.dtype
) -> np.ndarray:
    """(input / scale − mean) / deviation: the rows that a first layer receives."""
    x = inputs.reshape(len(inputs), dataset.in_size).astype(np.result_type(dtype, mean))
    x /= dataset.scale
    x -= mean
    x /= std
    return x.astype(dtype, copy=False)


@dataclass(frozen=True, eq=False)
class Model:
    """A trained network with its input statistics. It never changes, so visitors can share it."""

    dataset: Dataset  # its description: a model predicts without the examples
    architecture: Architecture
    weights: Weights = field(repr=False)
    input_mean: np.ndarray = field(repr=False)  # (in_size,), of the inputs / dataset.scale
    input_std: np.ndarray = field(repr=False)
    card: Card = field(default_factory=Card, repr=False)

    def __post_init__(self) -> None:
        for array in self.weights.values():
            array.flags.writeable = False

    def __repr__(self) -> str:
        net = self.architecture
        return f"<{net.model} for {self.dataset.title}: {'-'.join(map(str, net.sizes))}>"

    @property
    def network(self) -> Chain:
        return network_of(self.architecture)

    @property
    def blocks(self) -> list[Chain]:
        """Each Linear with the layers up to the next. For an ensemble, take a `member` first."""
        return blocks_of(self.architecture)

    @cached_property
    def task(self) -> Task:
        _, deviation = Rescale().own(self.weights) or (0, [1])
        loss = self.card.recipe.get("loss", "cross-entropy")
        return make_task(self.dataset.out_size, self.card.metrics.metric, loss, float(deviation[0]))

    def with_card(self, card: Card) -> "Model":
        return replace(self, card=card)

    def member(self, number: int = 0) -> "Model":
        """One network of an ensemble. Any other model is its own only member."""
        if self.architecture.members == 1:
            return self
        own = {name: self.weights[name][number] for b in self.blocks for name in b.names}
        single = msgspec.structs.replace(self.architecture, members=1, gate=False)
        weights = {name: own.get(name, self.weights[name]) for name in network_of(single).names}
        return replace(self, architecture=single, weights=weights)

    def standardise(self, inputs: np.ndarray) -> np.ndarray:
        # In float32, tanh at the output rounds all scores above 9 to exactly 1: a false tie.
        dtype = self.architecture.dtype if self.architecture.depth else np.dtype(np.float64)
        return standardise(self.dataset, inputs, self.input_mean, self.input_std, dtype)

    def logits(self, inputs: Any) -> np.ndarray:
        """A score for each class, (N, classes), or a regression's amount, (N, 1).

        Pixels run from 0 to 255. A table's rows may be a DataFrame or dictionaries, by name.
        """
        return self.unchecked_logits(self._read(inputs))

    def unchecked_logits(self, inputs: np.ndarray) -> np.ndarray:
        """For inputs known to be on the right scale, even if they were dimmed to nearly black."""
        pieces = np.split(inputs, range(ROWS_AT_ONCE, len(inputs), ROWS_AT_ONCE))
        p = Pass(self.weights, keeps=False)
        return np.concatenate([self.network(p, self.standardise(piece)) for piece in pieces])

    def predict(self, inputs: Any) -> np.ndarray:
        """For each input, the name of its class, or its amount in the label's unit."""
        answers = self.task.answers(self.logits(inputs))
        return np.array(self.dataset.classes)[answers] if self.dataset.classes else answers

    def predict_proba(self, inputs: Any) -> np.ndarray:
        """(N, classes), in the order of `dataset.classes`."""
        if self.architecture.is_regression:
            raise LabError("A regression answers with an amount, not a probability. Use predict.")
        return softmax(self.logits(inputs).astype(np.float64))

    def activations(self, inputs: Any) -> list[np.ndarray]:
        """What each hidden layer puts out: (N, units) or, for an ensemble, (members, N, units)."""
        self.network(p := Pass(self.weights), self.standardise(self._read(inputs)))
        return [p.outputs[block.name] for block in self.blocks[:-1]]

    def score(self, inputs: np.ndarray, labels: np.ndarray) -> Score:
        return self.task.score(self.logits(inputs), labels)

    def accuracy(self, inputs: np.ndarray, labels: np.ndarray) -> float:
        return float((self.logits(inputs).argmax(axis=1) == labels).mean())

    def _read(self, inputs: Any) -> np.ndarray:
        return kind_of(self.dataset).as_inputs(self.dataset, inputs)
