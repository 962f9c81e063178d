"""The linear model that a network has to beat: ridge or logistic regression, fitted exactly.

Both minimise the summed loss plus a small penalty on the squared weights, of the size that
scikit-learn uses by default. Each is a network without a hidden layer.
"""

import numpy as np

from mlp_core.caching import remembered
from mlp_core.data.datasets import input_statistics, load_split
from mlp_core.data.description import Dataset
from mlp_core.models.architecture import Architecture
from mlp_core.models.model import Card, Metrics, Model, standardise
from mlp_core.models.network import network_of
from mlp_core.models.tasks import Classification, MetricName

MOST_STEPS = 200


@remembered
def linear_model(dataset: Dataset, metric: MetricName) -> Model:
    (inputs, labels), (mean, std) = load_split(dataset, "train"), input_statistics(dataset)
    x = standardise(dataset, inputs, mean, std, np.dtype(np.float64))
    if dataset.task == "regress":
        centre, spread = labels.mean(keepdims=True), np.array([labels.std() or 1])
        arrays = [*ridge(x, (labels - centre) / spread), centre, spread]
    else:
        arrays = [*logistic(x, labels, dataset.out_size, metric == "balanced_accuracy")]
    sizes = {"in_size": dataset.in_size, "out_size": dataset.out_size}
    net = Architecture(model="numpy-mlp", depth=0, width=1, activation="none", **sizes)  # type: ignore[arg-type]
    card = Card(Metrics(metric=metric))
    weights = dict(zip(network_of(net).names, arrays, strict=True))
    return Model(dataset, net, weights, mean, std, card)


def ridge(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights and the bias: w = (XᵀX + I)⁻¹ Xᵀy, of centred X."""
    centred = x - x.mean(axis=0)
    weights = np.linalg.solve(centred.T @ centred + np.eye(x.shape[1]), centred.T @ y)[None]
    return weights, y.mean() - weights @ x.mean(axis=0)


def logistic(
    x: np.ndarray, labels: np.ndarray, classes: int, balanced: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The weights and the biases. If `balanced`, each class weighs as much as any other."""
    from scipy.optimize import minimize  # slow to load

    task, counts, n = Classification(classes), np.bincount(labels), len(labels)
    targets = task.targets(labels)
    shares = n / np.count_nonzero(counts) / counts[labels] if balanced else np.ones(n)
    penalty = (2 if classes == 2 else 1) / n  # two classes each hold half of the textbook's one w

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        both = flat.reshape(classes, -1)
        logits = x @ (weights := both[:, :-1]).T + both[:, -1]
        loss = (shares * task.losses(logits, labels)).mean() + penalty / 2 * (weights**2).sum()
        delta = shares[:, None] * task.gradient(logits, targets)
        return loss, np.c_[delta.T @ x + penalty * weights, delta.sum(axis=0)].ravel()

    start, options = np.zeros(classes * (x.shape[1] + 1)), {"maxiter": MOST_STEPS}
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    both = best.x.reshape(classes, -1)
    return both[:, :-1].copy(), both[:, -1].copy()
