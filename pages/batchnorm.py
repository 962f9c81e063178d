from functools import partial

from mlp_core.ui import batchnorm_views as views
from mlp_core.ui import library
from mlp_core.ui.cifar_offer import offer_download
from mlp_core.ui.inputs import show_current_input
from mlp_core.ui.layout import sections, toolbar
from mlp_core.ui.shell import open_page

open_page(
    "BatchNorm",
    "BatchNorm brings each unit's sum to mean 0 and variance 1 over the batch, then scales it by a "
    "learned γ and shifts it by a learned β. For use after training, it keeps a running average of "
    "those means and variances.",
)
with toolbar():
    dataset = library.choose_dataset()
    choice = library.choose_model(
        "Model with BatchNorm", dataset, "normed", suits=lambda a: a.batchnorm
    )
    chosen = show_current_input(dataset)
tabs = {
    "Statistics": views.statistics,
    "One unit": views.one_unit,
    "Train or evaluate": views.modes,
    "Shifted inputs": views.shifted,
    "Convergence": views.convergence,
}
sections({title: partial(view, choice, chosen) for title, view in tabs.items()})
offer_download(dataset, "Batches come from the twenty samples, so the figures are rough.")
