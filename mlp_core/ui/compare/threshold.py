"""With two classes: drag a threshold along the ROC and precision-recall curves, and keep it."""

from contextlib import suppress

import numpy as np
import streamlit as st

from mlp_core.analysis.threshold import (
    Sweep,
    obstacle,
    positive_class,
    probability_of,
    with_threshold,
)
from mlp_core.errors import LabError
from mlp_core.numbers import percent
from mlp_core.runs.model_splits import split_of
from mlp_core.ui.compare.measures import choose_one, each, sweep_of
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.kit.visitor import workspace
from mlp_core.ui.widgets import address
from mlp_core.ui.widgets.components import component
from mlp_core.ui.widgets.errors import attempt, show_refusal
from mlp_core.ui.widgets.markup import Html, note, tag, text

MOST_STOPS = 400
MOST_COMPARED = 8


def view(choices: list[Choice]) -> None:
    dataset, choice = choices[0].dataset, choose_one(choices)
    labels = split_of(choice.model, "validation").labels
    if len(np.unique(labels)) < 2:
        raise LabError("A threshold needs validation examples of both classes. Add some more.")
    found, positive = each([choice], sweep_of)[0], positive_class(dataset)
    names = f"“{dataset.classes[1 - positive]}”", f"“{dataset.classes[positive]}”"
    presets = {
        "As it is": int(np.abs(found.log_odds).argmin()),
        "Best F1": found.best(found.f1),
        "Best balanced accuracy": found.best(found.balanced_accuracy),
    }
    places = _stops(found, [*presets.values(), asked := _asked(found)])
    problem = obstacle(choice.architecture)
    html = tag(
        "div.lab-threshold",
        _curves(found, places, names),
        _controls(
            names, {t: places.index(p) for t, p in presets.items()}, len(places), not problem
        ),
        style=f"--colour:{choice.style.colour}",
    )

    def moved() -> None:
        if (log_odds := st.session_state["threshold"].get("move")) is not None:
            address.put(log_odds=log_odds or None)

    def keep() -> None:
        if (log_odds := st.session_state["threshold"].get("keep")) is not None:
            address.put(log_odds=log_odds or None)
            attempt("threshold", _keep, choices, choice, positive, float(log_odds))

    data = {"html": str(html), "stops": _readings(found, places), "at": places.index(asked)}
    component("threshold")(key="threshold", data=data, on_move_change=moved, on_keep_change=keep)
    show_refusal("threshold")
    if kept := st.session_state.pop("threshold-kept", None):
        note(
            f"Kept as #{kept.number}, a model like any other. Summary and Confusions have its test "
            "figures, and Runs exports it. On the command line: ",
            tag("code", f"mlp-lab predict --model {kept.id} FILE"),
        )
        link = {"dataset": address.get("dataset") or dataset.name, "also": kept.id}
        st.page_link("pages/predict.py", label="Try it on Predict", query_params=link)
    text(
        f"A lower threshold finds more of {names[1]}, at the price of more false alarms. These are "
        f"the {len(labels):,} validation {dataset.noun}s, so that the test set stays a fair "
        "test of your choice. "
        "Guessing gives the dashed lines, and a balanced accuracy of 50%. ",
        problem or "Keeping a threshold makes a copy of the network with one bias moved.",
        muted=True,
    )


def _keep(choices: list[Choice], choice: Choice, positive: int, log_odds: float) -> None:
    original = choice.run.tag if choice.run else choice.id
    name = f"threshold {percent(probability_of(log_odds))} on {original}"
    run = workspace().add_model(name, with_threshold(choice.model, positive, log_odds))
    others = [other.id for other in choices if other is not choice][: MOST_COMPARED - 2]
    address.put(models=[choice.id, run.id, *others], model=choice.id)
    st.session_state["threshold-kept"] = run


def _asked(found: Sweep) -> int:
    log_odds = 0.0
    with suppress(ValueError):
        log_odds = float(address.get("log_odds") or 0)
    return int(np.abs(found.log_odds - (log_odds if np.isfinite(log_odds) else 0)).argmin())


def _stops(found: Sweep, needed: list[int]) -> list[int]:
    """Of very many thresholds, some at even steps along the curves. The lowest comes first."""
    steps = np.diff([found.recall, found.false_alarms, np.nan_to_num(found.precision, nan=1)])
    way = np.r_[0, np.abs(steps).sum(axis=0).cumsum()]
    even = np.searchsorted(way, np.linspace(0, way[-1], MOST_STOPS))
    chosen = range(len(way)) if len(way) <= MOST_STOPS else even.tolist()
    return sorted({*chosen, *needed}, reverse=True)


def _points(found: Sweep) -> dict[str, np.ndarray]:
    """On each curve, in per cent from the top left. With no positive answer, precision is 0 / 0."""
    precision = np.r_[found.precision[1], found.precision[1:]]
    precision = np.nan_to_num(precision, nan=precision[~np.isnan(precision)][0])
    roc, pr = np.c_[found.false_alarms, 1 - found.recall], np.c_[found.recall, 1 - precision]
    return {"roc": (100 * roc).round(2), "pr": (100 * pr).round(2)}


def _readings(found: Sweep, places: list[int]) -> list[dict[str, object]]:
    """All that the browser shows at each stop, so that a drag need not wait for the server."""
    points, readings = _points(found), []
    shares = {"precision": found.precision, "recall": found.recall, "f1": found.f1}
    shares["balanced"] = found.balanced_accuracy
    for place in places:
        log_odds = float(found.log_odds[place])
        texts = {name: percent(float(values[place])) for name, values in shares.items()}
        texts |= {f"n{i}": f"{n:,}" for i, n in enumerate(found.confusions[place].ravel())}
        texts["threshold"] = percent(probability_of(log_odds))
        dots = {name: xy[place].tolist() for name, xy in points.items()}
        readings.append({"value": log_odds, "texts": texts, "dots": dots})
    return readings


def _curves(found: Sweep, places: list[int], names: tuple[str, str]) -> Html:
    points, share = _points(found), float(found.precision[-1])
    recall = f"recall: {names[1]} found"

    def plot(name: str, title: str, score: str, x: str, y: str, guessing: str) -> Html:
        line = " ".join(f"{across:g},{down:g}" for across, down in points[name][places])
        drawn = tag("path", d=guessing), tag("polyline", points=line), tag("circle", r=3.2)
        return tag(
            "figure",
            tag("figcaption", tag("b", title), tag("span.lab-muted", score)),
            tag("div.y", tag("i", "0"), tag("span", y), tag("i", "100%")),
            tag(
                "svg", *drawn, viewBox="0 0 100 100", data_curve=name, role="img", aria_label=title
            ),
            tag("div.x", tag("i", "0"), tag("span", x), tag("i", "100%")),
        )

    area = f"Area {found.roc_area:.3f} (guessing: 0.5)"
    average = f"Average precision {found.average_precision:.3f} (guessing: {share:.2g})"
    level = f"M0 {100 * (1 - share):.1f}H100"
    return tag(
        "div.curves",
        plot("roc", "ROC curve", area, f"false alarms on {names[0]}", recall, "M0 100L100 0"),
        plot("pr", "Precision and recall", average, recall, "precision", level),
    )


def _controls(names: tuple[str, str], presets: dict[str, int], stops: int, can_keep: bool) -> Html:
    def live(name: str) -> Html:
        return tag("b", data_text=name)

    kinds = "left alone", "falsely flagged", "missed", "found"
    cells = [tag("td", live(f"n{i}"), " ", kind) for i, kind in enumerate(kinds)]
    counts = tag(
        "table.lab-table",
        tag("tr", tag("td"), *(tag("th", f"Says {name}") for name in names)),
        *(
            tag("tr", tag("th", f"Is {name}"), *cells[2 * i : 2 * i + 2])
            for i, name in enumerate(names)
        ),
    )
    titles = {
        "precision": "Precision",
        "recall": "Recall",
        "f1": "F1",
        "balanced": "Balanced accuracy",
    }
    scores = (
        tag("div", tag("span.lab-muted", title), live(name)) for name, title in titles.items()
    )
    slider = tag("input", type="range", max=stops - 1, aria_label="Threshold")
    return tag(
        "div.controls",
        tag(
            "label",
            tag("span", f"Answer {names[1]} where its probability is over ", live("threshold")),
            slider,
        ),
        tag("div.lab-chips", *(tag("button", t, data_stop=stop) for t, stop in presets.items())),
        counts,
        tag("div.scores", *scores),
        *[tag("button.keep", "Keep as a model", data_stores="")] * can_keep,
    )
