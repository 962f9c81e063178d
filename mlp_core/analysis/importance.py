"""Which columns of a table a model relies on: shuffle one, and see how far the score falls."""

import numpy as np

from mlp_core.data.description import Split
from mlp_core.data.kinds.table import by_column
from mlp_core.models.model import Model
from mlp_core.models.tasks import Task


def permutation_importance(model: Model, rows: Split, task: Task, shuffles: int) -> np.ndarray:
    """The fall of the task's score: (columns, shuffles). A category's inputs move together."""

    def score(inputs: np.ndarray) -> float:
        return task.score(model.unchecked_logits(inputs), rows.labels).value

    rng, inputs = np.random.default_rng(0), rows.inputs.copy()
    orders = [rng.permutation(len(inputs)) for _ in range(shuffles)]
    whole, falls = score(inputs), []
    for _, part in by_column(model.dataset, inputs):  # a view
        own = part.copy()
        for order in orders:
            part[:] = own[order]
            falls.append(whole - score(inputs))
        part[:] = own
    return np.reshape(falls, (-1, shuffles))
