from functools import partial

from mlp_core.ui.convexity.between import between
from mlp_core.ui.convexity.violations import violations
from mlp_core.ui.convexity.weights import weights
from mlp_core.ui.kit.choosers import choose_model
from mlp_core.ui.kit.datasets import choose_dataset
from mlp_core.ui.kit.downloads import offer_download
from mlp_core.ui.kit.inspection import say_if_diverged
from mlp_core.ui.shell import open_page
from mlp_core.ui.widgets.components import stylesheet
from mlp_core.ui.widgets.errors import explained
from mlp_core.ui.widgets.layout import sections, toolbar
from mlp_core.ui.widgets.markup import note

open_page(
    "Convexity",
    "A logit is a network's raw score for one class. In an input-output convex network (IOC-NN) "
    "every logit is shaped like a bowl: between any two inputs it stays on or below the straight "
    "line that joins its ends. In a regression, the same holds for the answer.",
)
stylesheet("inspect")
with toolbar():
    dataset = choose_dataset()
    choices = []
    with explained():  # one of the two is enough to go on with
        choices.append(
            choose_model(
                "Convex model", dataset, "convex", "ioc-nn", lambda a: a.convex, "convex model"
            )
        )
    with explained():
        choices.append(
            choose_model(
                "Unconstrained model",
                dataset,
                "free",
                "numpy-mlp",
                lambda a: not a.convex,
                "unconstrained model",
            )
        )
say_if_diverged(*choices)
if len({choice.dataset.inputs for choice in choices}) > 1:
    note("One reads pixels and the other features, which cannot be blended. This is the first.")
    del choices[1:]
tabs = {
    f"Between two {dataset.noun}s": between,
    "Count violations": violations,
    "Weights": weights,
}
if choices:
    sections({title: partial(view, choices) for title, view in tabs.items()})
offer_download(dataset, "Pairs come from the twenty samples.")
