from functools import partial

from mlp_core.ui.convexity.between import between
from mlp_core.ui.convexity.choosing import as_shown, choose_pair, explain_gate
from mlp_core.ui.convexity.violations import violations
from mlp_core.ui.convexity.weights import weights
from mlp_core.ui.kit.datasets import choose_dataset
from mlp_core.ui.kit.downloads import offer_download
from mlp_core.ui.shell import open_page
from mlp_core.ui.widgets.components import stylesheet
from mlp_core.ui.widgets.layout import sections, toolbar

open_page(
    "Convexity",
    "A logit is a network's raw score for one class. In an input-output convex network (IOC-NN) "
    "every logit is shaped like a bowl: between any two inputs it stays on or below the straight "
    "line that joins its ends. In a regression, the same holds for the answer.",
)
stylesheet("inspect")
with toolbar():
    dataset = choose_dataset()
    pair = choose_pair(dataset)
choices = as_shown(*pair)
tabs = {
    f"Between two {dataset.noun}s": between,
    "Count violations": violations,
    "Weights": weights,
}
if choices:
    sections({title: partial(view, choices) for title, view in tabs.items()})
explain_gate(choices)
offer_download(dataset, "Pairs come from the twenty samples.")
