from mlp_core.ui.fool import amounts, classes
from mlp_core.ui.inputs.current import show_current_input
from mlp_core.ui.kit.choosers import choose_model
from mlp_core.ui.kit.datasets import choose_dataset
from mlp_core.ui.kit.inspection import say_if_diverged
from mlp_core.ui.shell import open_page
from mlp_core.ui.widgets.components import stylesheet
from mlp_core.ui.widgets.layout import toolbar

open_page(
    "Fool it",
    "Training follows the gradient to change the weights. Follow it to change the input instead, "
    "and faint noise can turn a right answer into a wrong one.",
)
with toolbar():
    dataset = choose_dataset()
    victim = choose_model("Network to fool", dataset)
    dataset = dataset.with_inputs(victim.dataset.inputs)
    given = show_current_input(dataset)
say_if_diverged(victim)
(classes if dataset.classes else amounts).view(dataset, victim, given)
stylesheet("fool")
