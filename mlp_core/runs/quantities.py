"""What a run records at each point: its loss, and its scores."""

from typing import Literal

from mlp_core.models.tasks import METRICS, MetricName, Score

Quantity = Literal["loss", MetricName]


def quantities_of(metric: MetricName) -> list[Quantity]:
    """What is known of a run that is judged by this metric."""
    return ["loss", "accuracy", metric] if metric == "balanced_accuracy" else ["loss", metric]


def value_of(score: Score, quantity: Quantity) -> float:
    """A score holds the loss and the accuracy by name, and its run's metric as its `value`."""
    return getattr(score, quantity, score.value)


def title_of(quantity: Quantity) -> str:
    return "loss" if quantity == "loss" else METRICS[quantity].title
