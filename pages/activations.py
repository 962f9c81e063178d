from functools import partial

from mlp_core.ui import activation_views as views
from mlp_core.ui import library
from mlp_core.ui.cifar_offer import offer_download
from mlp_core.ui.layout import sections, toolbar
from mlp_core.ui.network_view import network
from mlp_core.ui.shell import open_page

open_page("Activations", "A unit's activation is the number that it passes on to the next layer.")
with toolbar():
    dataset = library.choose_dataset()
    choice = library.choose_model("Model", dataset, "inspected")
tabs = {"Network": network, "Layer health": views.health, "Projection": views.projection}
sections({title: partial(view, choice) for title, view in tabs.items()})
offer_download(dataset, "Batches come from the twenty samples, so the figures are rough.")
