"""Which of a table's columns each model relies on."""

from functools import partial

import numpy as np

from mlp_core.models.tasks import METRICS
from mlp_core.numbers import part_of
from mlp_core.plots import comparison as plots
from mlp_core.training.scoring import metric_for
from mlp_core.ui.compare import measures
from mlp_core.ui.compare.measures import each
from mlp_core.ui.kit.library import Choice
from mlp_core.ui.widgets.components import chart
from mlp_core.ui.widgets.markup import text

MOST_COLUMNS = 15


def view(choices: list[Choice]) -> None:
    dataset, everyone = choices[0].dataset, measures.with_linear(choices)
    rows, shuffles = measures.shuffling(dataset, choices)
    falls = np.array(each(everyone, partial(measures.importance, rows=rows, shuffles=shuffles)))
    shown = np.argsort(-falls.mean(axis=2).max(axis=0), stable=True)[:MOST_COLUMNS]
    metric, names = METRICS[metric_for(dataset)], [dataset.columns[i].name for i in shown]
    models = [(choice.short_style, own[shown]) for choice, own in zip(everyone, falls, strict=True)]
    chart(
        plots.importance(models, names, metric),
        "columns",
        "Which columns matter?",
        f"How far the {metric.title} falls when one column's values are shuffled among the rows.",
    )
    text(
        f"Measured on {part_of(rows, dataset.sizes[1])} validation rows. ",
        f"The whiskers span {shuffles} shuffles. " * (shuffles > 1),
        f"These are the {len(shown)} largest of {len(dataset.columns):,} columns. "
        * (len(shown) < len(dataset.columns)),
        "A model can do without either of two columns that say the same, so both may look small. "
        "What a model relies on need not be a cause.",
        muted=True,
    )
