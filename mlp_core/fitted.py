"""What `fit` and `search` give a notebook."""

from collections.abc import Sequence
from functools import cached_property
from html import escape
from typing import Any

import pandas as pd
from plotly.graph_objects import Figure
from plotly.subplots import make_subplots

from mlp_core.experiments.search import results
from mlp_core.models.model import Model
from mlp_core.numbers import amount
from mlp_core.plots.base import GREY, MODEL_COLOURS
from mlp_core.runs.registry import run_model
from mlp_core.runs.run import Run
from mlp_core.runs.store import Store


class Fitted:
    """A finished run."""

    def __init__(self, store: Store, run: Run) -> None:
        self._store, self._run, self.id = store, run, run.id

    @cached_property
    def model(self) -> Model:
        """The network at the epoch that was best on validation."""
        return run_model(self._store, self._run)

    @property
    def settings(self) -> dict[str, Any]:
        assert self._run.recipe is not None
        return self._run.recipe.settings

    @property
    def scores(self) -> dict[str, Any]:
        """Of `model`. The baseline is what an answer that never varies scores on the test set."""
        names = "metric", "val_score", "test_score", "baseline_score", "test_rmse", "baseline_rmse"
        found = {name: getattr(self._run.best, name) for name in names}
        return {name: value for name, value in found.items() if value is not None}

    @property
    def history(self) -> pd.DataFrame:
        """A row for each epoch. The training figures are means over its batches."""
        rows = [
            (
                each.step,
                each.train.loss,
                each.validation.loss,
                each.train.value,
                each.validation.value,
            )
            for each in self._store.history(self.id).epochs()
        ]
        columns = ["step", "train_loss", "val_loss", "train_score", "val_score"]
        return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="epoch"), columns)

    def plot(self) -> Figure:
        """The loss and the score over the epochs, on training and on validation."""
        history, run = self.history, self._run
        figure = make_subplots(cols=2, subplot_titles=("loss", run.metric.title))
        lines = ("train", "training", GREY), ("val", "validation", MODEL_COLOURS[run.model])
        for column, quantity in enumerate(("loss", "score"), start=1):
            for part, name, colour in lines:
                look = {"legendgroup": name, "showlegend": column == 1, "line_color": colour}
                y = history[f"{part}_{quantity}"]
                figure.add_scatter(x=history.index, y=y, name=name, row=1, col=column, **look)
        if (baseline := run.baseline("validation")) is not None:
            look = {"line_dash": "dot", "line_color": GREY, "annotation_text": "baseline"}
            figure.add_hline(baseline, row=1, col=2, **look)
        figure.update_xaxes(title="epoch")
        return figure.update_layout(height=360, template="plotly_white", margin={"t": 40})

    def __repr__(self) -> str:
        return f"{self._title()}\n" + "\n".join(f"  {name}: {text}" for name, text in self._rows())

    def _repr_html_(self) -> str:
        cells = (f"<tr><th>{name}</th><td>{escape(text)}</td></tr>" for name, text in self._rows())
        return f"<p><b>{escape(self._title())}</b></p><table>{''.join(cells)}</table>"

    def _title(self) -> str:
        return f"{self._run.name} (run {self.id}, {self._run.seconds:.1f} s)"

    def _rows(self) -> list[tuple[str, str]]:
        best, metric, unit = self._run.best, self._run.metric, self._run.dataset.label_unit
        rows = [
            (f"validation {metric.title}", metric.show(best.val_score)),
            (f"test {metric.title}", metric.show(best.test_score)),
            (f"baseline: {metric.baseline}", metric.show(best.baseline_score)),
        ]
        if best.test_rmse is not None and best.baseline_rmse is not None:
            errors = (amount(each, unit) for each in (best.test_rmse, best.baseline_rmse))
            rows.append(("test RMSE", "{}, against the baseline's {}".format(*errors)))
        return rows


def ranking(store: Store, ranked: Sequence[results.Combination]) -> pd.DataFrame:
    winner, some = results.winner(ranked), ranked[0].best_run
    tested = winner and results.score_on_test_set(store, winner)
    rows = [
        cell.settings
        | {
            "metric": some.best.metric,
            "val_score": cell.validation and cell.validation.mean,
            "val_score_sd": cell.validation and cell.validation.sd,
            "val_baseline": ranked[0].baseline,
            "test_score": tested.mean if tested and cell is winner else None,
            "status": cell.state,
            "run": cell.best_run.id if cell.runs else None,
        }
        for cell in ranked
    ]
    return pd.DataFrame(rows).astype(
        dict.fromkeys(("val_score", "val_score_sd", "test_score"), float)
    )
