"""A run's metrics for a spreadsheet."""

import csv
import io

from mlp_core.models.tasks import MetricName
from mlp_core.runs.quantities import quantities_of, value_of
from mlp_core.runs.run import History


def metrics_csv(history: History, metric: MetricName) -> str:
    """A row for every step. It holds numbers only, so no cell can be taken for a formula."""
    quantities = quantities_of(metric)
    columns = ["step", "batch_loss", "seconds", "learning_rate"]
    columns += [f"{part}_{name}" for part in ("train", "watched", "val") for name in quantities]
    points = {point.step: point for point in history.points}
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    for step, loss in enumerate(history.losses.tolist(), start=1):
        values = [loss]
        if point := points.get(step):
            values += [point.seconds, point.learning_rate]
            for score in filter(None, (point.train, point.watched, point.validation)):
                values += [value_of(score, name) for name in quantities]
        padding = [""] * (len(columns) - 1 - len(values))
        writer.writerow([step, *(f"{value:.6g}" for value in values), *padding])
    return text.getvalue()
