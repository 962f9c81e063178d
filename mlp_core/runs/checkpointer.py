"""Which checkpoints of a run to write, and which to trust. A sound one is never lost."""

import msgspec

from mlp_core.models.model import Metrics
from mlp_core.models.tasks import improves
from mlp_core.runs.checkpoints import Damaged, Saved, read_checkpoint, write_checkpoint
from mlp_core.runs.run import CHECKPOINTS, Checkpoint, Run
from mlp_core.runs.store import Store
from mlp_core.training.recipe import Recipe
from mlp_core.training.scoring import with_test_scores


class Checkpointer:
    def __init__(self, store: Store, run: Run) -> None:
        self.store, self.run = store, run
        self.paths = {which: store.checkpoint_path(run.id, which) for which in CHECKPOINTS}
        self.metrics: dict[Checkpoint, Metrics] = dict(run.checkpoints)
        self.held: dict[Checkpoint, Saved] = {}  # newer than the files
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

    def hold(self, saved: Saved) -> None:
        """Take it as the last checkpoint, and as the best if it is. Nothing is written yet."""
        best = self.held["best"].metrics if "best" in self.held else self.metrics.get("best")
        is_best = improves(saved.metrics.val_score, best.val_score if best else None)
        self.held |= dict.fromkeys(CHECKPOINTS if is_best else CHECKPOINTS[1:], saved)

    def save(self, saved: Saved) -> None:
        self.hold(saved)
        self._write_held()

    def close(self, finished: bool) -> None:
        """The only look at the test set: both checkpoints, once the choice between them is made.

        A search's choice is between its runs, so they are not tested here.
        """
        history = msgspec.to_builtins(self.store.probes(self.run.id))
        held, self.held = self.held, {}
        tested: dict[Metrics, Metrics] = {}  # the best is often the last
        for which, saved in (self._read_sound() | held).items():
            if not self.run.search and saved.metrics not in tested:
                tested[saved.metrics] = with_test_scores(saved.model)
            metrics = tested.get(saved.metrics, saved.metrics)
            saved = saved.with_card(metrics=metrics, history=history)
            self.held[which] = Saved(saved.model, {}) if finished else saved
        self._write_held()

    def _write_held(self) -> None:
        """`best` goes first, so that it is never behind the checkpoint that a run resumes from."""
        held, self.held = self.held, {}
        for which in filter(held.__contains__, CHECKPOINTS):
            write_checkpoint(held[which], self.paths[which])
            self.metrics[which] = held[which].metrics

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
        if "best" not in sound and "last" in sound and sound["last"].metrics.val_score is not None:
            self.save(sound["last"])  # of the validated weights that are left, these are the best
            sound["best"] = sound["last"]
        return sound
