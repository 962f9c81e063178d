"""What the inspection pages share."""

from dataclasses import fields

import msgspec

from mlp_core.analysis.layers import Block, trace
from mlp_core.caching import remembered
from mlp_core.data.datasets import examples
from mlp_core.data.description import Dataset, Split
from mlp_core.models.model import Model
from mlp_core.training.reports import Probe
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.widgets import controls
from mlp_core.ui.widgets.markup import text, warn

POOL_SIZE = 1000
NO_HISTORY = "This model has no record of its training: it was added, or has only just started."


def pool(dataset: Dataset) -> Split:
    """The test images that histograms and batches are drawn from."""
    return examples(dataset).take(slice(POOL_SIZE))


def pool_trace(model: Model) -> list[Block]:
    return _pool_trace(model, len(pool(model.dataset).labels))


def probes_of(choice: Choice) -> list[Probe]:
    if choice.run:
        return workspace().store.probes(choice.run.id)
    return msgspec.convert(choice.model.card.history, list[Probe])


class _FirstMember(Choice):
    @property
    def model(self) -> Model:
        return _first_member(super().model)


def one_network(choice: Choice) -> Choice:
    """Units belong to one network. Of an ensemble that is the first, and the page says so."""
    if (members := choice.architecture.members) == 1:
        return choice
    text(
        f"{choice.style.name} averages {members} networks. This is the first of them alone, whose "
        "answer may differ from the average.",
        muted=True,
    )
    return _FirstMember(*(getattr(choice, field.name) for field in fields(choice)))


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


@remembered
def _pool_trace(model: Model, size: int) -> list[Block]:
    return trace(model, pool(model.dataset).inputs[:size])


@remembered
def _first_member(model: Model) -> Model:
    """The same object each time, by which other caches know it."""
    return model.member()
