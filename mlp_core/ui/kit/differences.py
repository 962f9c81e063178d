"""A table of the settings in which runs differ."""

from collections.abc import Sequence

from mlp_core.data.description import Dataset
from mlp_core.runs.run import Run
from mlp_core.setting import as_text
from mlp_core.training.recipe import SETTINGS, Recipe
from mlp_core.ui.widgets.markup import table, text

LABELS = {name: setting.label for name, setting in SETTINGS.items()}
UNUSED = "–"  # a setting that does not apply differs from no other
CLOUD_LABELS = {"classes": "Classes", "count": "Points", "noise": "Noise"}
CLOUD_LABELS |= {"train_share": "Training share", "seed": "Seed of the points"}


def differences(named: Sequence[tuple[str, Recipe]], runs: Sequence[Run] = ()) -> None:
    """`runs` add what a recipe does not say: where they trained, and how they were steered."""
    columns = {"Data set": [recipe.dataset.name for _, recipe in named]}
    if len({recipe.architecture.model for _, recipe in named}) > 1:
        columns["Network"] = [recipe.architecture.name for _, recipe in named]
    for setting, label in LABELS.items():
        columns[label] = [
            as_text(recipe.settings[setting]) if recipe.applies(setting) else UNUSED
            for _, recipe in named
        ]
    del columns[LABELS["widths"]]  # one column says both
    columns[LABELS["width"]] = [_units(recipe) for _, recipe in named]
    clouds = _clouds([recipe.dataset for _, recipe in named])
    columns |= clouds
    if len(set(zip(columns["Data set"], *clouds.values(), strict=True))) == 1:
        columns["Version of the data"] = [recipe.dataset.fingerprint[:4] for _, recipe in named]
    if runs and all(run.device for run in runs):
        columns[LABELS["device"]] = [str(run.device) for run in runs]
    columns["Rate changes"] = [run.steering or "none" for run in runs]
    differing = {
        label: values for label, values in columns.items() if len({*values} - {UNUSED}) > 1
    }
    if differing:
        names = [name for name, _ in named]
        table(["Where they differ", *differing], zip(names, *differing.values(), strict=True))
    elif len(named) > 1:
        text("These runs have the same settings.", muted=True)


def _clouds(datasets: Sequence[Dataset]) -> dict[str, list[str]]:
    """Points of one shape can differ in how they were made."""
    if not all(dataset.cloud for dataset in datasets):
        return {}
    inputs = [", ".join(column.name for column in dataset.columns) for dataset in datasets]
    return {"Inputs": inputs} | {
        label: [as_text(getattr(dataset.cloud, name)) for dataset in datasets]
        for name, label in CLOUD_LABELS.items()
    }


def _units(recipe: Recipe) -> str:
    hidden = recipe.architecture.hidden
    return "-".join(map(str, hidden[:1] if len(set(hidden)) == 1 else hidden)) or "none"
