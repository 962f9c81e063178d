"""What runs are called on the pages, and in the names of files."""

import re
from collections.abc import Sequence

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
