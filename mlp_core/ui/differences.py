"""A table of the settings in which runs differ."""

from collections.abc import Sequence

from mlp_core.training.recipe import Recipe
from mlp_core.ui.markup import table, text
from mlp_core.ui.settings import SETTINGS, show_value

LABELS = {"dataset": "Data set", "model": "Network"} | {n: s.label for n, s in SETTINGS.items()}


def differences(
    runs: Sequence[tuple[str, Recipe]], rate_changes: Sequence[list[tuple[int, float]]] = ()
) -> None:
    columns = {
        label: [show_value(getattr(recipe, setting)) for _, recipe in runs]
        for setting, label in LABELS.items()
    }
    columns["Rate changes"] = [
        ", ".join(f"{rate:g} after step {step:,}" for step, rate in changes) or "none"
        for changes in rate_changes
    ]
    differing = {label: values for label, values in columns.items() if len(set(values)) > 1}
    if differing:
        names = [name for name, _ in runs]
        table(["Where they differ", *differing], zip(names, *differing.values(), strict=True))
    elif len(runs) > 1:
        text("These runs have the same settings.", muted=True)
