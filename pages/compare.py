from functools import partial

from mlp_core.data.datasets import is_available, require
from mlp_core.ui.compare import (
    calibration,
    columns,
    confusions,
    errors,
    galleries,
    robustness,
    summary,
    threshold,
)
from mlp_core.ui.kit import library
from mlp_core.ui.kit.choosers import choose_models
from mlp_core.ui.kit.datasets import choose_dataset
from mlp_core.ui.kit.downloads import offer_download, offer_extractor
from mlp_core.ui.shell import open_page
from mlp_core.ui.widgets import address
from mlp_core.ui.widgets.components import stylesheet
from mlp_core.ui.widgets.errors import Untrained
from mlp_core.ui.widgets.layout import sections, toolbar
from mlp_core.ui.widgets.markup import note

open_page("Compare", "Models side by side on the whole test set, none of which they trained on.")
with toolbar():
    dataset = choose_dataset(exact=True)
    shipped = library.shipped(dataset)
    if not shipped:
        require(dataset)
    akin = library.own(dataset, address.get_list("models") or ()) if is_available(dataset) else []
    own = [choice for choice in akin if choice.dataset.on_pixels == dataset]
    at_first = shipped or library.newest(own, 4)
    choices = choose_models("Choose models", "models", shipped + own, at_first, limit=8)
if own != akin:
    note(
        "Runs on other versions of this data set have another test set. To see them, choose "
        "their version in the list of data sets."
    )
if not shipped + own:
    raise Untrained(f"This version of {dataset.title} has no model yet.")
offer_extractor(*(choice.dataset for choice in choices if choice.dataset.kind == "features"))
choices = [c for c in choices if c.dataset.kind != "features" or is_available(c.dataset)]
classify, is_table = bool(dataset.classes), dataset.kind == "table"
tabs = {  # each with whether it applies, and what it needs
    "Summary": (summary.view, True, ""),
    "Confusions": (confusions.view, classify, "classes"),
    "Errors": (errors.view, not classify, "amounts"),
    "Threshold": (threshold.view, len(dataset.classes) == 2, "two classes"),
    "Columns": (columns.view, is_table, "a table"),
    "Calibration": (calibration.view, classify, "classes"),
    "Galleries": (galleries.view, classify, "classes"),
    "Robustness": (robustness.view, classify, "classes"),
}
if (asked := address.get("view")) in tabs and not tabs[asked][1]:
    note(f"The {asked} tab is for {tabs[asked][2]}, and has no meaning for {dataset.title}.")
if choices:
    sections({title: partial(view, choices) for title, (view, fits, _) in tabs.items() if fits})
else:
    note("Choose at least one model.")
offer_download(
    dataset, "The figures were saved with the shipped models; the pictures are the twenty samples."
)
stylesheet("compare")
