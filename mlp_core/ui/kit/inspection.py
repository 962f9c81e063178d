"""What the inspection pages share."""

from dataclasses import replace

import msgspec

from mlp_core.analysis.layers import LayerValues, trace
from mlp_core.caching import remembered
from mlp_core.data.datasets import examples
from mlp_core.data.description import Dataset, Split
from mlp_core.models.model import Model
from mlp_core.training.reports import Probe
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.markup import text, warn

SAMPLE_SIZE = 1000
MULTIPLICATIONS = 3e9  # about a tenth of a second on one core
ROUND_NUMBER = 50
NO_HISTORY = "This model has no record of its training: it was added, or has only just started."


def sample(dataset: Dataset) -> Split:
    """The test examples that histograms and batches are drawn from."""
    return examples(dataset).take(slice(SAMPLE_SIZE))


@remembered
def sample_trace(choice: Choice) -> list[LayerValues]:
    return trace(choice.model, sample(choice.dataset).inputs)


def affordable(most: int, *models: Model, passes: int = 1) -> int:
    """How many examples can go through these models without a wait. For small ones, `most`."""
    each = passes * sum(model.architecture.parameter_count for model in models)
    return min(most, ROUND_NUMBER * max(1, round(MULTIPLICATIONS / each / ROUND_NUMBER)))


def probes_of(choice: Choice) -> list[Probe]:
    if choice.run:
        return workspace().store.probes(choice.run.id)
    return msgspec.convert(choice.model.card.history, list[Probe])


def one_network(choice: Choice) -> Choice:
    """Units belong to one network. Of an ensemble that is the first, and the page says so."""
    net, name = choice.architecture, choice.style.name
    if net.members == 1:
        return choice
    if net.has_gate:
        words = f"{name} has a gate that shares each input out among {net.members} experts. This "
        words += "is the first of them alone, whose answer counts only as far as the gate lets it."
    else:
        words = f"{name} averages {net.members} networks. This is the first of them alone, whose "
        words += "answer may differ from the average."
    text(words, muted=True)
    return first_member(choice)


def first_member(choice: Choice) -> Choice:
    name = f"{choice.style.name}, {'expert' if choice.architecture.has_gate else 'member'} 1"
    return replace(choice, member=0, style=choice.style._replace(name=name))


def say_if_diverged(*choices: Choice) -> None:
    """A checkpoint is never written from broken weights, so a diverged run's looks healthy."""
    for choice in choices:
        if choice.run and choice.run.diverged and choice.checkpoint:
            step = choice.run.checkpoints[choice.checkpoint].step
            warn(
                f"“{choice.run.name}” diverged. These are its weights from step {step:,}, before "
                "it did, so they may look healthy."
            )


def choose_layer(count: int) -> int:
    return controls.segments("Layer", "layer", range(1, count + 1), 1)
