"""Which checkpoints of a run to write, and which to trust. A sound one is never lost."""

import msgspec

from mlp_core.data.datasets import load_split
from mlp_core.models.model import Metrics
from mlp_core.runs.checkpoints import Damaged, Saved, read_checkpoint, write_checkpoint
from mlp_core.runs.run import CHECKPOINTS, Checkpoint, Run
from mlp_core.runs.store import Store
from mlp_core.training.recipe import Recipe
from mlp_core.training.trainer import improves


class Keeper:
    def __init__(self, store: Store, run: Run) -> None:
        self.store, self.run = store, run
        self.paths = {which: store.checkpoint_path(run.id, which) for which in CHECKPOINTS}
        self.metrics: dict[Checkpoint, Metrics] = dict(run.checkpoints)
        self.notices: list[str] = []  # what was found damaged, and what was done about it

    def starting_point(self, recipe: Recipe) -> Saved | None:
        """The latest sound checkpoint to go on from. Without one, a run starts over."""
        usable = [saved for saved in self._read_sound().values() if saved.can_go_on(recipe)]
        latest = max(usable, key=lambda saved: saved.metrics.step, default=None)
        if self.notices and latest:
            self.notices.append(f"The other one, from step {latest.metrics.step:,}, is kept.")
        elif self.notices:
            kept = "The best one is kept, but training" if self.metrics else "Training"
            self.notices.append(f"{kept} has to start over.")
        if latest and self.metrics.get("last") != latest.metrics:
            self.save(latest)
        return latest

    def save(self, saved: Saved) -> None:
        """`best` goes first, so that it is never behind the checkpoint that a run resumes from."""
        best = self.metrics.get("best", Metrics()).val_accuracy
        names = CHECKPOINTS if improves(saved.metrics.val_accuracy, best) else CHECKPOINTS[1:]
        write_checkpoint(saved, *(self.paths[which] for which in names))
        self.metrics |= dict.fromkeys(names, saved.metrics)

    def test(self, finished: bool) -> None:
        """The only look at the test set: both checkpoints, once the choice between them is made."""
        history = msgspec.to_builtins(self.store.probes(self.run.id))
        for which, saved in self._read_sound().items():
            score = saved.model.accuracy(*load_split(self.run.dataset, "test"))
            tested = msgspec.structs.replace(saved.metrics, test_accuracy=score)
            saved = saved.with_card(metrics=tested, history=history)
            write_checkpoint(Saved(saved.model, {}) if finished else saved, self.paths[which])
            self.metrics[which] = tested

    def _read_sound(self) -> dict[Checkpoint, Saved]:
        """The files decide, not the store: a kill can come between writing the two."""
        sound = {}
        for which, path in self.paths.items():
            try:
                sound[which] = read_checkpoint(path, self.run.dataset)
            except Damaged:
                if which in self.metrics:
                    step = self.metrics[which].step
                    self.notices.append(f"The {which} checkpoint, from step {step:,}, was damaged.")
        self.metrics = {which: saved.metrics for which, saved in sound.items()}
        if "best" not in sound and "last" in sound and sound["last"].metrics.val_accuracy:
            self.save(sound["last"])  # of the validated weights that are left, these are the best
            sound["best"] = sound["last"]
        return sound
