from functools import partial

from mlp_core.ui.activations.health import health
from mlp_core.ui.activations.network import network
from mlp_core.ui.activations.projection import projection
from mlp_core.ui.kit.choosers import choose_model
from mlp_core.ui.kit.datasets import choose_dataset
from mlp_core.ui.kit.downloads import offer_download
from mlp_core.ui.kit.inspection import one_network, say_if_diverged
from mlp_core.ui.shell import open_page
from mlp_core.ui.widgets import address
from mlp_core.ui.widgets.components import stylesheet
from mlp_core.ui.widgets.layout import sections, toolbar

open_page("Activations", "A unit's activation is the number that it passes on to the next layer.")
stylesheet("network")
with toolbar():
    dataset = choose_dataset()
    choice = choose_model(
        "Model",
        dataset,
        write=lambda new: address.put(model=new, silenced=None),
        label_visibility="collapsed",
    )
say_if_diverged(choice)
choice = one_network(choice)
tabs = {"Network": network, "Layer health": health, "Projection": projection}
sections({title: partial(view, choice) for title, view in tabs.items()})
offer_download(dataset, "Batches come from the twenty samples, so the figures are rough.")
