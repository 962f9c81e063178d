"""The two models that the page sets side by side."""

from collections.abc import Callable

from mlp_core.data.description import Dataset
from mlp_core.models.architecture import Architecture
from mlp_core.ui.kit.choosers import choose_model
from mlp_core.ui.kit.inspection import first_member, say_if_diverged
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets.errors import explained
from mlp_core.ui.widgets.markup import note, text

Pair = tuple[Choice | None, Choice | None]  # one of the two is enough to go on with


def choose_pair(dataset: Dataset) -> Pair:
    """Convex experts under a gate suit both sides: one of them the first, and all the second."""
    return (
        _choose("convex", dataset, "convex", "ioc-nn", lambda net: net.convex),
        _choose("unconstrained", dataset, "free", "numpy-mlp", lambda net: not net.is_convex),
    )


def as_shown(convex: Choice | None, free: Choice | None) -> list[Choice]:
    """What the tabs get."""
    say_if_diverged(*dict.fromkeys(filter(None, (convex, free))))
    if convex and free and convex.dataset.inputs != free.dataset.inputs:
        note("One reads pixels and the other features, which cannot be blended. This is the first.")
        free = None
    if convex and convex.architecture.has_gate:
        convex = first_member(convex)
    return list(filter(None, (convex, free)))


def explain_gate(choices: list[Choice]) -> None:
    if any(choice.architecture.convex and choice.architecture.has_gate for choice in choices):
        text(
            "Each expert is convex, but the whole is not: its gate is unconstrained, and mixes "
            "them in shares that change with the input.",
            muted=True,
        )


def _choose(
    kind: str, dataset: Dataset, name: str, default: str, suits: Callable[[Architecture], bool]
) -> Choice | None:
    with explained():
        wanted = f"{kind} model"
        choice = choose_model(wanted.capitalize(), dataset, name, default, suits, wanted)
        _ = choice.model  # a run without weights says so, and the other goes on
        return choice
    return None
