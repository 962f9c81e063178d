from functools import partial

from mlp_core.data.datasets import is_available
from mlp_core.ui import compare_views, library, mistake_views
from mlp_core.ui.cifar_offer import offer_download
from mlp_core.ui.layout import sections, toolbar
from mlp_core.ui.markup import note
from mlp_core.ui.shell import open_page

open_page(
    "Compare", "Models side by side on all 10,000 test images, none of which they trained on."
)
with toolbar():
    dataset = library.choose_dataset()
    shipped = library.shipped(dataset)
    options = shipped + (library.own(dataset) if is_available(dataset) else [])
    choices = library.choose_models(
        "Choose models", options, f"compared-{dataset}", shipped, limit=8
    )
tabs = {
    "Summary": compare_views.summary,
    "Classes": compare_views.by_class,
    "Confusions": mistake_views.confusion,
    "Galleries": mistake_views.galleries,
    "Confidence": compare_views.reliability,
    "Robustness": compare_views.robustness,
}
if choices:
    sections({title: partial(view, choices) for title, view in tabs.items()})
else:
    note("Choose at least one model.")
offer_download(
    dataset, "The figures were saved with the shipped models; the pictures are the twenty samples."
)
