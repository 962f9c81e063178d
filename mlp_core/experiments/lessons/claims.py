"""A finished run's figures, and claims about them such as "a.val_loss > b.val_loss + 0.1"."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from mlp_core.errors import LabError
from mlp_core.numbers import percent
from mlp_core.runs.run import History

METRICS = {
    "val_accuracy": "final validation accuracy",
    "best_val_accuracy": "best validation accuracy",
    "train_accuracy": "final training accuracy",
    "val_loss": "final validation loss",
    "best_val_loss": "lowest validation loss",
    "train_loss": "final training loss",
}

Figures = Mapping[str, float]  # by "run.metric"

_NUMBER = r"\d*\.?\d+"
_CLAIM = re.compile(
    rf"\s*(\S+)\s*([<>])\s*(?:({_NUMBER})|(\S+?)\s*(?:([+-])\s*({_NUMBER}))?)\s*", re.ASCII
)


class Claim(NamedTuple):
    """`figure` is above, or below, `other` + `margin`. Without `other`, the margin is the bar."""

    figure: str
    above: bool
    other: str | None
    margin: float

    def holds(self, figures: Figures) -> bool:
        bar = (figures[self.other] if self.other else 0) + self.margin
        return figures[self.figure] > bar if self.above else figures[self.figure] < bar

    def failure(self, figures: Figures, run_names: Mapping[str, str]) -> str:
        """What was expected and what came instead, as a sentence."""

        def called(figure: str) -> str:
            run, _, metric = figure.rpartition(".")
            return f"the {METRICS[metric]} of “{run_names[run]}”"

        side, other_side = ("above", "below") if self.above else ("below", "above")
        start = f"The lesson expects {called(self.figure)} to be"
        found = quoted(self.figure, figures[self.figure])
        if self.other is None:
            return f"{start} {side} {quoted(self.figure, self.margin)}, but it is {found}."
        gap = f"{abs(self.margin):g}"
        if self.figure.endswith("accuracy"):
            gap = f"{100 * abs(self.margin):g} percentage point{'s' * (abs(self.margin) != 0.01)}"
        if self.margin:
            is_lead = (self.margin > 0) == self.above
            side = f"more than {gap} {side}" if is_lead else f"less than {gap} {other_side}"
        both = f"{found} and {quoted(self.other, figures[self.other])}"
        return f"{start} {side} {called(self.other)}, but they are {both}."


def parse_claim(text: str) -> Claim:
    if not (match := _CLAIM.fullmatch(text)):
        raise LabError(
            f'"{text}" is no claim. Write it like "a.val_loss > b.val_loss + 0.1" or '
            '"a.val_accuracy < 0.6".'
        )
    figure, relation, bar, other, sign, margin = match.groups()
    return Claim(figure, relation == ">", other, float(bar or (sign + margin if sign else 0)))


def quoted(figure: str, value: float) -> str:
    return percent(value) if figure.endswith("accuracy") else f"{value:.3g}"


def figures_of(run: str, history: History) -> dict[str, float]:
    """A finished run's metrics, read off the points that its chart marks."""
    epochs = history.epochs()
    values = (
        epochs[-1].validation.value,
        max(epoch.validation.value for epoch in epochs),
        epochs[-1].train.value,
        epochs[-1].validation.loss,
        min(epoch.validation.loss for epoch in epochs),
        epochs[-1].train.loss,
    )
    return {f"{run}.{metric}": value for metric, value in zip(METRICS, values, strict=True)}
