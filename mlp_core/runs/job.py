"""A run being trained or, in a search, a stack of runs side by side."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from filelock import Timeout

from mlp_core.data.datasets import feature_cache
from mlp_core.data.extractor.cache import FeatureCache
from mlp_core.errors import LabError
from mlp_core.runs.checkpoints import Saved
from mlp_core.runs.recorder import Recorder
from mlp_core.runs.run import Run, Status
from mlp_core.runs.stacks import device_for, recipes_of, stack_of
from mlp_core.runs.store import NoSuchRun, Store, Transaction
from mlp_core.training.devices import on_its_thread
from mlp_core.training.recipe import Device
from mlp_core.training.trainer import Trainer
from mlp_core.training.trial import working_device

SLICE_SECONDS = 0.2  # between reports, and between looks at what the owner wants
CHECKPOINT_SECONDS = 15  # within a long epoch, and for a search's runs between epochs too
FIRST_SECONDS = 1  # a single run's first checkpoint comes soon, so that other pages can show it


class Job:
    """Owns its runs from construction until they end, when `advance` returns False.

    Raises LabError if the run is not in one of the `expected` states, or someone else has it.
    """

    def __init__(self, store: Store, run_id: str, expected: tuple[Status, ...]) -> None:
        self.store, self.recorders = store, list[Recorder]()
        self.device: Device = "cpu"
        self._trainer: Trainer | None = None
        self._features: FeatureCache | None = None
        run = store.get(run_id)  # finds out whether it was killed
        with suppress(LabError):  # its first turn will say so
            self.device = device_for(run) if run.recipe else "cpu"
        try:
            with store.writing() as tx:
                self._take(tx, run_id, expected)
        except BaseException:
            self.release()
            raise
        self._first = self.recorders[0]
        self._save_at = time.monotonic() + (CHECKPOINT_SECONDS if run.search else FIRST_SECONDS)

    @property
    def run(self) -> Run:
        """The one that was asked for, as it was last seen."""
        return self._first.run

    def advance(self, seconds: float = SLICE_SECONDS) -> bool:
        """Train for a moment, and say whether there is more to do. A fault ends one run alone."""
        return on_its_thread(self.device, partial(self._advance, seconds))

    def release(self) -> None:
        for recorder in self.recorders:
            recorder.release()

    def _advance(self, seconds: float) -> bool:
        try:
            self._take_turn(seconds)
        except Exception as error:  # of the store or the trainer, which they all share
            for recorder in self.recorders:
                recorder.error = recorder.error or error
        ended = [each for each in self.recorders if each.error or each.ending]
        self.recorders = [each for each in self.recorders if each not in ended]
        if not self.recorders:
            self._trainer = None  # its memory may be what ran out
        for recorder in ended:
            if recorder.error:
                recorder.fail(recorder.error)
            recorder.release()
        return bool(self.recorders)

    def _take(self, tx: Transaction, run_id: str, expected: tuple[Status, ...]) -> None:
        run = tx.get(run_id)
        if run.status not in (*expected, "running"):
            raise LabError(f"This run is {run.status}, so it cannot be resumed.")
        for each in stack_of(tx, run, self.device) if run.status != "running" else ():
            try:
                self.recorders.append(Recorder(self.store, each))
            except Timeout:
                break
            tx.put(each, status="running", message="")
        if not self.recorders:
            raise LabError("This run is being trained already.")

    def _begin(self) -> Trainer | None:
        """Runs side by side share their step. Those that are further on wait for another job."""
        found: dict[Recorder, Saved | None] = {}
        _each(self.recorders, lambda recorder: found.update({recorder: recorder.starting_point()}))
        if not found:
            return None
        steps = {recorder: saved.metrics.step if saved else 0 for recorder, saved in found.items()}
        least = min(steps.values())
        for recorder in [recorder for recorder, step in steps.items() if step > least]:
            with suppress(NoSuchRun):
                self.store.update(recorder.run.id, status="queued")
            self.recorders.remove(recorder)
            recorder.release()
        recipes = recipes_of([recorder.run for recorder in self.recorders])
        trainer = Trainer(*recipes, device=working_device(device_for(self.run), *recipes))
        _each(self.recorders, lambda recorder: recorder.join(trainer, found[recorder]))
        return trainer

    def _take_turn(self, seconds: float) -> None:
        """The runs share each transaction, since one takes as long as dozens of steps."""
        if not self._trainer and self.run.dataset.kind == "features" and not self._extract(seconds):
            return
        if not self._trainer:
            self._trainer, seconds = self._begin(), 0  # a first report at once
        if not (trainer := self._trainer):
            return
        with self.store.reading() as tx:
            _each(self.recorders, lambda recorder: recorder.listen(tx), NoSuchRun)
        # Those that end are saved first: the others' next step would move their weights too.
        if not any(recorder.ending for recorder in self.recorders):
            self._train(trainer, seconds)

        started, is_due = time.perf_counter(), time.monotonic() > self._save_at
        if trained := [each for each in self.recorders if each.report and not each.error]:
            with self.store.writing() as tx:
                _each(trained, lambda recorder: recorder.record_report(tx), NoSuchRun)
        _each(self.recorders, lambda recorder: recorder.save(is_due))
        if is_due:
            self._save_at = time.monotonic() + CHECKPOINT_SECONDS
        if changed := [each for each in self.recorders if each.has_news and not each.error]:
            with self.store.writing() as tx:
                _each(changed, lambda recorder: recorder.record_news(tx), NoSuchRun)
        for recorder in trained:  # recording counts as training time
            trainer.seconds[recorder.place] += (time.perf_counter() - started) / len(trained)

    def _extract(self, seconds: float) -> bool:
        """Features are computed in turns too, so other runs go on. Says whether all are there."""
        self._features = self._features or feature_cache(self.run.dataset)
        share = self._features.fill(seconds)
        with self.store.writing() as tx:
            _each(self.recorders, lambda recorder: recorder.await_features(tx, share), NoSuchRun)
        if share == 1:
            self._features = None
        return share == 1

    def _train(self, trainer: Trainer, seconds: float) -> None:
        _each(self.recorders, Recorder.get_ready)
        if not (going := [each for each in self.recorders if not each.error]):
            return
        halts = filter(None, (recorder.run.pause_at for recorder in going))
        reports = trainer.advance(seconds, min(halts, default=None))
        for recorder in going:
            recorder.report = reports[recorder.place]
        _each(going, lambda recorder: reports[recorder.place].check())


def _each(
    recorders: Iterable[Recorder],
    action: Callable[[Recorder], None],
    own: type[Exception] = Exception,
) -> None:
    """A fault of the kind `own` is that run's alone, and it sits out the rest of the turn."""
    for recorder in recorders:
        try:
            if not recorder.error:
                action(recorder)
        except own as error:
            recorder.error = error
