"""A run's metrics for a spreadsheet."""

import csv
import io

from mlp_core.runs.run import History

COLUMNS = (
    "step",
    "batch_loss",
    "seconds",
    "learning_rate",
    "train_loss",
    "train_accuracy",
    "watched_loss",
    "watched_accuracy",
    "val_loss",
    "val_accuracy",
)


def metrics_csv(history: History) -> str:
    """A row for every step. It holds numbers only, so no cell can be taken for a formula."""
    points = {point.step: point for point in history.points}
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for step, loss in enumerate(history.losses.tolist(), start=1):
        values = [loss]
        if point := points.get(step):
            values += [point.seconds, point.learning_rate]
            for score in filter(None, (point.train, point.watched, point.validation)):
                values += [score.loss, score.accuracy]
        padding = [""] * (len(COLUMNS) - 1 - len(values))
        writer.writerow([step, *(f"{value:.6g}" for value in values), *padding])
    return text.getvalue()
