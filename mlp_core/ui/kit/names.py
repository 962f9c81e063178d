"""What runs and networks are called on the pages."""

import math
import re
from collections.abc import Sequence

from mlp_core.data.description import Dataset
from mlp_core.models.activations import ACTIVATIONS
from mlp_core.models.architecture import Architecture
from mlp_core.numbers import counted, percent
from mlp_core.plots.base import RUN_COLOURS, Style
from mlp_core.runs.run import CLASS, Run

SHORT = 34  # characters that fit a dropdown on a phone, behind a run's number


def run_style(run: Run, *marks: str, among: Sequence[Run] = ()) -> Style:
    """As in "#3 best · wide". With `among`, a long name is cut down to what tells it from those."""
    is_said = any("diverged" in mark for mark in marks)
    news = {"diverged": run.diverged and not is_said, "rate changed": run.rate_changes}
    mark = ", ".join([*marks, *filter(news.get, news)])
    name = shortened(run.name, [other.name for other in among]) if among else run.name
    place = -run.number if run.owner == CLASS else run.number - 1  # shared ones from the other end
    colour = RUN_COLOURS[place % len(RUN_COLOURS)]
    return Style(f"{run.tag}{' ' * bool(mark)}{mark} · {name}", colour)


def search_style(runs: Sequence[Run]) -> Style:
    """As in "#3–20 · bn-5 search over seeds", with the colour of its first run."""
    first, numbers = min(runs, key=lambda run: run.number), [run.number for run in runs]
    title = first.group.title if first.group else ""
    return Style(f"#{min(numbers)}–{max(numbers)} · {title}", run_style(first).colour)


def shortened(name: str, others: Sequence[str]) -> str:
    """Leave out words, but not those in which the name differs from its nearest neighbour."""
    if len(name) <= SHORT:
        return name
    words = name.split()
    neighbours = [set(other.split()) for other in others[:100] if other != name]
    nearest = min(neighbours, key=lambda other: len(other ^ set(words)), default=set(words))
    kept: set[int] = set()
    for place in sorted(range(len(words)), key=lambda i: i > 0 and words[i] in nearest):
        if kept and sum(len(words[i]) + 1 for i in {*kept, place}) > SHORT:
            break
        kept.add(place)
    text = " ".join(word if i in kept else "…" for i, word in enumerate(words))
    text = re.sub("…( …)+", "…", text)
    return text if len(text) <= SHORT + 6 else f"{text[: SHORT // 2]}…{text[-SHORT // 2 :]}"


def file_stem(run: Run, suffix: str) -> str:
    return f"run{run.number}-{slug(run.name)}-{suffix}"


def slug(name: str) -> str:
    """A name with nothing in it that any system refuses in a file's."""
    return "-".join(re.findall(r"[\w=]+(?:\.\d+)?", name))[:50] or "unnamed"


def describe(architecture: Architecture) -> str:
    """A network in one line of plain words."""
    a = architecture
    name = ACTIVATIONS[a.activation].title
    if a.depth == 0:
        cap = f" tanh keeps its scores within ±1, so no probability can pass {percent(ceiling(a))}."
        return "No hidden layer." + (cap if ceiling(a) < 1 else "")
    units = a.width if len(set(a.hidden)) == 1 else ", ".join(map(str, a.hidden))
    layers = f"{counted(a.depth, 'hidden layer')} of {units} {name} unit{'s' * (a.width > 1)}"
    traits = {
        " Outlying inputs are clipped.": a.soft_clip,
        " BatchNorm keeps each unit's input at a steady size.": a.batchnorm,
        " LayerNorm keeps each example's sums at a steady size.": a.layernorm,
        " Residual: a layer adds its output to that of the one before.": a.residual,
        f" The outputs of {a.members} such networks are averaged.": a.members > 1,
        " Convex: no negative weight after the first layer.": a.convex,
        " Plain NumPy, with backpropagation by hand.": a.uses_numpy,
    }
    return f"{layers}." + "".join(trait for trait, present in traits.items() if present)


def ceiling(architecture: Architecture) -> float:
    """The highest probability it can give. Under tanh that is one score at 1, the rest at −1."""
    if architecture.depth or architecture.activation != "tanh":
        return 1.0
    return math.e / (math.e + (architecture.out_size - 1) / math.e)


def label_title(dataset: Dataset) -> str:
    """What a regression predicts, for an axis: "price ($)"."""
    unit = f" ({dataset.label_unit})" * bool(dataset.label_unit)
    return (dataset.label_column or "label") + unit
