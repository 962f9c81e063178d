"""What can be read off a finished run's curves, for a search to plot and to tabulate."""

from pathlib import Path
from typing import NamedTuple

from mlp_core.caching import remembered
from mlp_core.models.tasks import Metric
from mlp_core.runs.run import Run
from mlp_core.runs.store import Store

LOSS = Metric("loss", "", is_share=False)


class Measure(NamedTuple):
    part: str  # "training", "validation", "test", or their "gap"
    epoch: str  # "best" on validation, or "last"
    is_loss: bool = False

    def unit(self, metric: Metric) -> Metric:
        return LOSS if self.is_loss else metric

    def axis(self, metric: Metric) -> str:
        part = "training − validation" if self.part == "gap" else self.part
        return f"{part} {self.unit(metric).title}"

    def title(self, metric: Metric) -> str:
        words = f"gap: {self.axis(metric)}" if self.part == "gap" else self.axis(metric)
        return f"{words[0].upper()}{words[1:]}, {self.epoch} epoch"


RANKED_BY = "val_score"
MEASURES = {  # by their names in the CSV and in the address
    RANKED_BY: Measure("validation", "best"),
    "last_val_score": Measure("validation", "last"),
    "train_score": Measure("training", "best"),
    "last_train_score": Measure("training", "last"),
    "gap": Measure("gap", "last"),
    "val_loss": Measure("validation", "best", is_loss=True),
    "last_val_loss": Measure("validation", "last", is_loss=True),
    "train_loss": Measure("training", "best", is_loss=True),
    "last_train_loss": Measure("training", "last", is_loss=True),
}


def measured(store: Store, run: Run, name: str) -> float | None:
    """A training figure is the mean over an epoch's batches, on the labels that were shown."""
    if name == RANKED_BY:
        return run.best.val_score
    return _from_curves(store.folder, run.id, run.best.step, run.step).get(name)


@remembered
def _from_curves(folder: Path, run_id: str, best_step: int, step: int) -> dict[str, float]:
    """`step` is for the cache: a run in progress adds epochs."""
    epochs = {epoch.step: epoch for epoch in Store(folder).history(run_id).epochs()}
    chosen = {"best": epochs.get(best_step), "last": epochs.get(max(epochs, default=0))}
    found = {}
    for name, (part, which, is_loss) in MEASURES.items():
        if epoch := chosen[which]:
            train, val = (s.loss if is_loss else s.value for s in (epoch.train, epoch.validation))
            found[name] = {"training": train, "validation": val, "gap": train - val}[part]
    return found
