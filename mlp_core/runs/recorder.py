"""One run in the hands of a job: it obeys its owner, and keeps its reports and checkpoints."""

import logging
from contextlib import suppress

import msgspec

from mlp_core.errors import LabError
from mlp_core.models.tasks import Score
from mlp_core.runs import limits
from mlp_core.runs.checkpointer import Checkpointer
from mlp_core.runs.checkpoints import Saved
from mlp_core.runs.failures import explain
from mlp_core.runs.run import Run, Status
from mlp_core.runs.store import NoSuchRun, Store, Transaction
from mlp_core.training.reports import Report
from mlp_core.training.trainer import Trainer

MANY_PARAMETERS = 1_000_000  # from which a run too is saved by the clock alone
SPARE_BYTES = 128 * 1024  # freed when the disk fills up, so that there is room to say so

log = logging.getLogger(__name__)


class Recorder:
    """The methods stand in the order of a job's turn. Those that take `tx` are quick."""

    trainer: Trainer

    def __init__(self, store: Store, run: Run) -> None:
        """Raises filelock's Timeout if someone else trains the run."""
        self.store, self.run, self.checkpointer = store, run, Checkpointer(store, run)
        self.spare = store.run_folder(run.id) / "spare"
        self.report: Report | None = None
        self.ending: tuple[Status, str] | None = None
        self.error: Exception | None = None
        self.place = run.place.number if run.place else 0  # in the trainer
        self.lock = store.lock(run.id, timeout=0.3)
        self.lock.acquire()

    def await_features(self, tx: Transaction, share: float) -> None:
        """There is nothing to save yet, so a pause or a stop acts at once."""
        run, changes = tx.get(self.run.id), dict[str, object]()
        if run.request and share < 1:
            status: Status = "paused" if run.request == "pause" else "stopped"
            self.ending, changes = (
                (status, ""),
                {"status": status, "request": None, "pause_at": None},
            )
        self.run = tx.put(run, extracted=share if share < 1 else None, **changes)

    def starting_point(self) -> Saved | None:
        assert self.run.recipe is not None
        self.spare.write_bytes(bytes(SPARE_BYTES))
        return self.checkpointer.starting_point(self.run.recipe)

    def join(self, trainer: Trainer, saved: Saved | None) -> None:
        self.trainer, trainer.rate_changes[self.place] = trainer, self.run.rate_changes
        if saved:
            trainer.load(*saved, self.place)
        if self.trainer.step:  # a run that has to start over keeps its curves until it really does
            self._rewind()

    def listen(self, tx: Transaction) -> None:
        run = self.run = tx.get(self.run.id)
        self.report = None
        if self.trainer.finished:
            self.ending = "finished", ""
        elif run.request == "stop":
            self.ending = "stopped", ""
        elif reason := limits.out_of_time(tx, run):
            self.ending = "stopped", reason
        elif run.request == "pause" or (run.pause_at and self.trainer.step >= run.pause_at):
            self.ending = "paused", ""

    def get_ready(self) -> None:
        if self.run.step != self.trainer.step:
            self._rewind()
        if self.run.new_rate:
            self._change_rate()

    def record_report(self, tx: Transaction) -> None:
        """Before the checkpoint, so that a kill between the two leaves no gap in the curves."""
        assert self.report is not None
        point = self.report.point
        progress = {
            "step": point.step,
            "seconds": point.seconds,
            "watched_score": point.watched.value,
        }
        self.run = tx.put(tx.get(self.run.id), **progress, **self._known())
        tx.add_report(self.run.id, self.report)

    def save(self, is_due: bool) -> None:
        trainer, validation = self.trainer, self.report.point.validation if self.report else None
        is_large = trainer.learn.architecture.parameter_count >= MANY_PARAMETERS
        if self.ending:
            self._save_for_good(self.ending[0])
        elif is_due or (validation and not (self.run.search or is_large or trainer.finished)):
            self.checkpointer.save(self._snapshot(validation))
        elif validation:  # many short epochs would spend their time on the disk
            self.checkpointer.hold(self._snapshot(validation))

    @property
    def has_news(self) -> bool:
        return bool(self.ending) or self.checkpointer.metrics != self.run.checkpoints

    def record_news(self, tx: Transaction) -> None:
        run = msgspec.structs.replace(tx.get(self.run.id), **self._known())
        if self.ending:
            status, message = self.ending
            stepping = run.pause_at is not None and run.pause_at > self.trainer.step
            changed_mind = run.request != "pause" and (run.pause_at is None or stepping)
            if status == "paused" and (run.request == "stop" or changed_mind):
                run = msgspec.structs.replace(run, status="queued")  # clicked while it was saving
            else:
                run = msgspec.structs.replace(
                    run,
                    status=status,
                    request=None,
                    pause_at=None,
                    message=self._message(message),
                    seconds=self.trainer.seconds[self.place] or run.seconds,
                )
        self.run = tx.put(run)

    def fail(self, error: Exception) -> None:
        vars(self).pop("trainer", None)  # its memory may be what ran out
        with suppress(Exception):
            self.checkpointer.close(finished=False)
        with suppress(OSError):
            self.spare.unlink(missing_ok=True)
        failure = {"status": "failed", "request": None, "pause_at": None}
        outcome = {
            "message": self._message(explain(error)),
            "checkpoints": self.checkpointer.metrics,
        }
        self.run = msgspec.structs.replace(self.run, **failure, **outcome)
        try:
            self.store.update(self.run.id, **failure, **outcome)
        except NoSuchRun:
            pass  # deleted while it trained
        except LabError:
            log.warning("Run %s failed, and shows as interrupted: %s", self.run.id, error)

    def release(self) -> None:
        vars(self).pop("trainer", None)
        with suppress(OSError):
            self.spare.unlink(missing_ok=True)
        self.lock.release()
        with suppress(LabError):
            if not self.store.has(self.run.id):  # deleted: Windows kept the open lock until now
                self.store.remove_files(self.run.id)

    def _rewind(self) -> None:
        """Forget the steps after the checkpoint. They are about to be taken again."""
        trainer = self.trainer
        with self.store.writing() as tx:
            tx.drop_reports_after(self.run.id, trainer.step)
            run = tx.get(self.run.id)
            steps_to_go = run.pause_at and max(1, run.pause_at - run.step)
            state = {"step": trainer.step, "seconds": trainer.seconds[self.place]} | self._known()
            self.run = tx.put(run, pause_at=steps_to_go and trainer.step + steps_to_go, **state)

    def _change_rate(self) -> None:
        """The change is stored with its step before it acts, so that a resumed run repeats it."""
        step = self.trainer.step
        with self.store.writing() as tx:
            run = tx.get(self.run.id)
            earlier = [change for change in run.rate_changes if change[0] < step]
            self.run = tx.put(run, rate_changes=[*earlier, (step, run.new_rate)], new_rate=None)
        self.trainer.rate_changes[self.place] = self.run.rate_changes

    def _save_for_good(self, status: Status) -> None:
        trainer = self.trainer
        if trainer.step and status == "paused":  # untrained weights are no checkpoint
            self.checkpointer.save(self._snapshot())
        elif trainer.step and status == "stopped":
            self.checkpointer.hold(self._snapshot(trainer.validate()[self.place]))
        if status != "paused":
            self.checkpointer.close(trainer.finished)

    def _snapshot(self, validation: Score | None = None) -> Saved:
        state = {} if self.trainer.finished else self.trainer.optimiser_state(self.place)
        return Saved(self.trainer.model(self.place, validation), state)

    def _known(self) -> dict[str, object]:
        """What the job has found out, and the store may not say yet."""
        checkpoints = dict(self.checkpointer.metrics)
        return {
            "device": self.trainer.device,
            "checkpoints": checkpoints,
            "message": self._message(),
        }

    def _message(self, ending: str = "") -> str:
        return " ".join([ending, *self.checkpointer.notices]).strip()
