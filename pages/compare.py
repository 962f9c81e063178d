from functools import partial

from mlp_core.data.datasets import is_available
from mlp_core.ui.compare import figures, mistakes
from mlp_core.ui.kit import address, library
from mlp_core.ui.kit.choosers import choose_dataset, choose_models
from mlp_core.ui.kit.cifar_offer import offer_download
from mlp_core.ui.kit.layout import sections, toolbar
from mlp_core.ui.kit.markup import note
from mlp_core.ui.shell import open_page

open_page(
    "Compare", "Models side by side on all 10,000 test images, none of which they trained on."
)
with toolbar():
    dataset = choose_dataset()
    shipped = library.shipped(dataset)
    own = library.own(dataset, address.get_list("models") or ()) if is_available(dataset) else []
    choices = choose_models("Choose models", "models", shipped + own, shipped, limit=8)
tabs = {
    "Summary": figures.summary,
    "Classes": figures.by_class,
    "Confusions": mistakes.confusion,
    "Galleries": mistakes.galleries,
    "Confidence": figures.reliability,
    "Robustness": figures.robustness,
}
if choices:
    sections({title: partial(view, choices) for title, view in tabs.items()})
else:
    note("Choose at least one model.")
offer_download(
    dataset, "The figures were saved with the shipped models; the pictures are the twenty samples."
)
