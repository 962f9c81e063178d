"""One run being trained: it records its reports and obeys its owner."""

import logging
import time
from contextlib import suppress

import msgspec
from filelock import Timeout

from mlp_core.errors import LabError
from mlp_core.runs import queue
from mlp_core.runs.checkpoints import Saved
from mlp_core.runs.failures import explain
from mlp_core.runs.keeper import Keeper
from mlp_core.runs.run import Status
from mlp_core.runs.store import NoSuchRun, Store
from mlp_core.training.trainer import Trainer, choose_device

SLICE_SECONDS = 0.2  # between reports, and between looks at what the owner wants
CHECKPOINT_SECONDS = 15  # within a long epoch
SPARE_BYTES = 128 * 1024  # freed when the disk fills up, so that there is room to say so

log = logging.getLogger(__name__)


class Job:
    """Owns a run from construction until `advance` returns False.

    Raises LabError if the run is not in one of the `expected` states, or someone else has it.
    """

    def __init__(self, store: Store, run_id: str, expected: tuple[Status, ...]) -> None:
        self.store = store
        self.run = store.get(run_id)
        self.lock = store.lock(run_id, timeout=0.3)
        self.spare = store.run_folder(run_id) / "spare"
        self._trainer: Trainer | None = None
        self._save_at = time.monotonic() + 1  # soon, so that other pages can show the run
        try:
            self.lock.acquire()
            with store.writing() as tx:
                run = tx.get(run_id)
                if run.status not in expected:
                    raise LabError(f"This run is {run.status}, so it cannot be resumed.")
                self.run = tx.put(run, status="running", message="")
        except Timeout:
            raise LabError("This run is being trained already.") from None
        except BaseException:
            self.release()
            raise
        self.keeper = Keeper(store, self.run)

    def advance(self, seconds: float = SLICE_SECONDS) -> bool:
        """Train for a moment, and say whether there is more to do. A fault ends this run alone."""
        try:
            if not (ending := self._train(seconds)):
                return True
            self._end(*ending)
        except Exception as error:
            self._fail(error)
        self.release()
        return False

    def release(self) -> None:
        with suppress(OSError):
            self.spare.unlink(missing_ok=True)
        self.lock.release()
        with suppress(LabError):
            if not self.store.has(self.run.id):  # deleted: Windows kept the open lock until now
                self.store.remove_files(self.run.id)

    def _train(self, seconds: float) -> tuple[Status, str] | None:
        if self._trainer is None:
            self._trainer, seconds = self._restore(), 0  # a first report at once
        trainer = self._trainer
        with self.store.reading() as tx:
            run = self.run = tx.get(self.run.id)
        if trainer.finished:
            return "finished", ""
        if run.request == "stop":
            return "stopped", ""
        if queue.out_of_time(run):
            return "stopped", f"A run on this server may train for {queue.TIME_LIMIT_SECONDS} s."
        if run.request == "pause" or (run.pause_at and trainer.step >= run.pause_at):
            return "paused", ""
        if run.step != trainer.step:
            self._rewind(trainer)
        if run.new_rate:
            self._change_rate(trainer)

        report = trainer.advance(seconds, run.pause_at)
        started = time.perf_counter()
        with self.store.writing() as tx:
            self.run = tx.put(tx.get(run.id), step=trainer.step, seconds=trainer.seconds)
            tx.add_report(run.id, report)
        if validation := report.point.validation:
            self._save(trainer, validation.accuracy)
        elif time.monotonic() > self._save_at:
            self._save(trainer)
        trainer.seconds += time.perf_counter() - started  # recording counts as training time
        return None

    def _restore(self) -> Trainer:
        run = self.run
        assert run.recipe is not None
        self.spare.write_bytes(bytes(SPARE_BYTES))
        for leftover in self.spare.parent.glob(".*.part"):
            leftover.unlink()
        model, state = self.keeper.starting_point(run.recipe) or (None, None)
        trainer = Trainer(run.recipe, model, state, choose_device(run.recipe, run.device))
        trainer.rate_changes = run.rate_changes
        self._record(device=trainer.device)
        if trainer.step:  # a run that has to start over keeps its curves until it really does
            self._rewind(trainer)
        return trainer

    def _rewind(self, trainer: Trainer) -> None:
        """Forget the steps after the checkpoint. They are about to be taken again."""
        with self.store.writing() as tx:
            tx.drop_reports_after(self.run.id, trainer.step)
            run = tx.get(self.run.id)
            steps_to_go = run.pause_at and max(1, run.pause_at - run.step)
            state = {"step": trainer.step, "seconds": trainer.seconds}
            self.run = tx.put(run, pause_at=steps_to_go and trainer.step + steps_to_go, **state)

    def _change_rate(self, trainer: Trainer) -> None:
        """The change is stored with its step before it acts, so that a resumed run repeats it."""
        with self.store.writing() as tx:
            run = tx.get(self.run.id)
            earlier = [change for change in run.rate_changes if change[0] < trainer.step]
            changes = [*earlier, (trainer.step, run.new_rate)]
            self.run = tx.put(run, rate_changes=changes, new_rate=None)
        trainer.rate_changes = self.run.rate_changes

    def _save(self, trainer: Trainer, val_accuracy: float | None = None) -> None:
        state = {} if trainer.finished else trainer.optimiser_state()
        self.keeper.save(Saved(trainer.model(val_accuracy), state))
        self._record()
        self._save_at = time.monotonic() + CHECKPOINT_SECONDS

    def _record(self, **changes: object) -> None:
        kept = {"checkpoints": dict(self.keeper.metrics), "message": self._message()}
        self.run = self.store.update(self.run.id, **kept, **changes)

    def _message(self, ending: str = "") -> str:
        return " ".join([ending, *self.keeper.notices]).strip()

    def _end(self, status: Status, message: str) -> None:
        trainer = self._trainer
        assert trainer is not None
        if trainer.step and status != "finished":  # untrained weights are no checkpoint
            self._save(trainer, trainer.validate().accuracy if status == "stopped" else None)
        if status != "paused":
            self.keeper.test(finished=trainer.finished)
            self._record()
        with self.store.writing() as tx:
            run = tx.get(self.run.id)
            stepping = run.pause_at is not None and run.pause_at > trainer.step
            changed_mind = run.request != "pause" and (run.pause_at is None or stepping)
            if status == "paused" and (run.request == "stop" or changed_mind):
                self.run = tx.put(run, status="queued")  # a click came while it was saving
            else:
                run = msgspec.structs.replace(run, request=None, pause_at=None, status=status)
                seconds = trainer.seconds or run.seconds
                self.run = tx.put(run, message=self._message(message), seconds=seconds)

    def _fail(self, error: Exception) -> None:
        self._trainer = None
        with suppress(Exception):
            self.keeper.test(finished=False)
        with suppress(OSError):
            self.spare.unlink(missing_ok=True)
        failure = {"status": "failed", "request": None, "pause_at": None}
        outcome = {"message": self._message(explain(error)), "checkpoints": self.keeper.metrics}
        self.run = msgspec.structs.replace(self.run, **failure, **outcome)
        try:
            self.store.update(self.run.id, **failure, **outcome)
        except NoSuchRun:
            pass  # deleted while it trained
        except LabError:
            log.warning("Run %s failed, and shows as interrupted: %s", self.run.id, error)
