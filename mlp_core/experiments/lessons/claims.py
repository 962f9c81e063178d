"""A finished run's results, and claims about them such as "a.val_loss > b.val_loss + 0.1"."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from mlp_core.errors import LabError
from mlp_core.models.tasks import METRICS, MetricName
from mlp_core.runs.quantities import Quantity, quantities_of, title_of, value_of
from mlp_core.runs.run import History

MOMENTS = {"val": "final validation", "best_val": "best validation", "train": "final training"}

Results = Mapping[str, float]  # by "run.metric"

_RESULT = re.compile(rf"(.*)\.({'|'.join(MOMENTS)})_(\w+)", re.DOTALL)
_NUMBER = r"\d*\.?\d+"
_CLAIM = re.compile(
    rf"\s*(\S+)\s*([<>])\s*(?:({_NUMBER})|(\S+?)\s*(?:([+-])\s*({_NUMBER}))?)\s*", re.ASCII
)


class Claim(NamedTuple):
    """`result` is above, or below, `other` + `margin`. Without `other`, the margin is the bar."""

    result: str
    above: bool
    other: str | None
    margin: float

    def holds(self, results: Results) -> bool:
        bar = (results[self.other] if self.other else 0) + self.margin
        return results[self.result] > bar if self.above else results[self.result] < bar

    def failure(self, results: Results, run_names: Mapping[str, str]) -> str:
        """What was expected and what came instead, as a sentence."""

        def called(result: str) -> str:
            run, moment, quantity = parts_of(result)
            return f"the {MOMENTS[moment]} {title_of(quantity)} of “{run_names[run]}”"

        side, other_side = ("above", "below") if self.above else ("below", "above")
        start = f"The lesson expects {called(self.result)} to be"
        found = quoted(self.result, results[self.result])
        if self.other is None:
            return f"{start} {side} {quoted(self.result, self.margin)}, but it is {found}."
        gap = f"{abs(self.margin):g}"
        if self.result.endswith("accuracy"):
            gap = f"{100 * abs(self.margin):g} percentage point{'s' * (abs(self.margin) != 0.01)}"
        if self.margin:
            is_lead = (self.margin > 0) == self.above
            side = f"more than {gap} {side}" if is_lead else f"less than {gap} {other_side}"
        both = f"{found} and {quoted(self.other, results[self.other])}"
        return f"{start} {side} {called(self.other)}, but they are {both}."


def parse_claim(text: str) -> Claim:
    if not (match := _CLAIM.fullmatch(text)):
        raise LabError(
            f'"{text}" is no claim. Write it like "a.val_loss > b.val_loss + 0.1" or '
            '"a.val_accuracy < 0.6".'
        )
    result, relation, bar, other, sign, margin = match.groups()
    return Claim(result, relation == ">", other, float(bar or (sign + margin if sign else 0)))


def parts_of(result: str) -> tuple[str, str, Quantity]:
    """The run, the moment and the quantity in a name such as wide.best_val_loss."""
    return _RESULT.findall(result)[0]


def metrics_of(metric: MetricName) -> list[str]:
    """The names of such a run's results."""
    return [f"{moment}_{quantity}" for quantity in quantities_of(metric) for moment in MOMENTS]


def quoted(result: str, value: float) -> str:
    quantity = parts_of(result)[2]
    return f"{value:.3g}" if quantity == "loss" else METRICS[quantity].show(value)


def best_of(values: Iterable[float], quantity: Quantity) -> float:
    return min(values) if quantity == "loss" else max(values)


def results_of(run: str, history: History, metric: MetricName) -> dict[str, float]:
    """A finished run's metrics, read off the points that its charts mark."""
    epochs, values = history.epochs(), list[float]()
    for quantity in quantities_of(metric):
        validation = [value_of(epoch.validation, quantity) for epoch in epochs]
        values += [
            validation[-1],
            best_of(validation, quantity),
            value_of(epochs[-1].train, quantity),
        ]
    return {f"{run}.{name}": value for name, value in zip(metrics_of(metric), values, strict=True)}
