from collections.abc import Callable

from mlp_core.analysis.layers import norm_of
from mlp_core.models.network import blocks_of
from mlp_core.ui.batchnorm.convergence import convergence
from mlp_core.ui.batchnorm.folding import folding
from mlp_core.ui.batchnorm.modes import modes
from mlp_core.ui.batchnorm.one_unit import one_unit, only_one_unit
from mlp_core.ui.batchnorm.shifted import shifted
from mlp_core.ui.batchnorm.statistics import statistics
from mlp_core.ui.inputs.current import show_current_input
from mlp_core.ui.kit.choosers import choose_model
from mlp_core.ui.kit.datasets import choose_dataset
from mlp_core.ui.kit.downloads import offer_download
from mlp_core.ui.kit.inspection import one_network, say_if_diverged
from mlp_core.ui.shell import open_page
from mlp_core.ui.widgets.components import stylesheet
from mlp_core.ui.widgets.layout import sections, toolbar

open_page(
    "BatchNorm",
    "BatchNorm brings each unit's sum to mean 0 and variance 1 over the batch, then scales it by a "
    "learned γ and shifts it by β. After training, running averages stand in for the batch.",
)
stylesheet("inspect")
with toolbar():
    dataset = choose_dataset()
    choice = choose_model(
        "Model with BatchNorm or LayerNorm",
        dataset,
        suits=lambda architecture: any(map(norm_of, blocks_of(architecture))),
        wanted="model with BatchNorm",
    )
    chosen = show_current_input(dataset.with_inputs(choice.dataset.inputs))
say_if_diverged(choice)
tabs: dict[str, Callable[[], None]] = {
    "One unit": lambda: one_unit(one_network(choice), chosen),
    "Statistics": lambda: statistics(one_network(choice), chosen),
    "Train or evaluate": lambda: modes(one_network(choice), chosen),
    "Shifted inputs": lambda: shifted(one_network(choice), chosen),
    "Convergence": lambda: convergence(one_network(choice)),
    "Fold it away": lambda: folding(choice, chosen),
}
if not choice.architecture.batchnorm:
    tabs |= dict.fromkeys(list(tabs)[1:], only_one_unit)
sections(tabs)
offer_download(dataset, "Batches come from the twenty samples, so the figures are rough.")
