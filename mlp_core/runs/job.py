"""One run being trained: it records its reports, keeps checkpoints and obeys its owner."""

import logging
import time
from contextlib import suppress

import msgspec
import torch
from filelock import Timeout

from mlp_core.data.datasets import load_split
from mlp_core.errors import LabError
from mlp_core.models.files import assemble, read_model, to_safetensors, unpack
from mlp_core.models.model import Metrics, Model
from mlp_core.paths import write_atomically
from mlp_core.runs import queue
from mlp_core.runs.run import Checkpoint, Status
from mlp_core.runs.store import NoSuchRun, Store, storage_trouble
from mlp_core.training.trainer import Trainer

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
            self.lock.release()
            raise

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
        """Go on from the last checkpoint or, without a sound one, start over to the same end."""
        run = self.run
        assert run.recipe is not None
        self.spare.write_bytes(bytes(SPARE_BYTES))
        for leftover in self.spare.parent.glob(".*.part"):
            leftover.unlink()
        try:
            tensors, metadata = unpack(self.store.checkpoint_path(run.id, "last").read_bytes())
            trainer = Trainer(run.recipe, assemble(tensors, metadata), tensors)
            checkpoints = {w: self._read(w).card.metrics for w in {*run.checkpoints, "last"}}
        except (FileNotFoundError, LabError):
            trainer, checkpoints = Trainer(run.recipe), {}
        trainer.rate_changes = run.rate_changes
        with self.store.writing() as tx:
            tx.drop_reports_after(run.id, trainer.step)
            state = {"step": trainer.step, "seconds": trainer.seconds, "checkpoints": checkpoints}
            self.run = tx.put(tx.get(run.id), **state)
        return trainer

    def _change_rate(self, trainer: Trainer) -> None:
        """The change is stored with its step before it acts, so that a resumed run repeats it."""
        with self.store.writing() as tx:
            run = tx.get(self.run.id)
            earlier = [change for change in run.rate_changes if change[0] < trainer.step]
            changes = [*earlier, (trainer.step, run.new_rate)]
            self.run = tx.put(run, rate_changes=changes, new_rate=None)
        trainer.rate_changes = self.run.rate_changes

    def _save(self, trainer: Trainer, val_accuracy: float | None = None) -> None:
        """`best` goes first, so that it is never behind the checkpoint that a run resumes from."""
        model, saved = trainer.model(val_accuracy), dict(self.run.checkpoints)
        best = saved.get("best", Metrics()).val_accuracy
        if val_accuracy is not None and (best is None or val_accuracy > best):
            write_atomically(self.store.checkpoint_path(self.run.id, "best"), to_safetensors(model))
            saved["best"] = model.card.metrics
        content = to_safetensors(model, None if trainer.finished else trainer.optimiser_state())
        write_atomically(self.store.checkpoint_path(self.run.id, "last"), content)
        self.run = self.store.update(self.run.id, checkpoints=saved | {"last": model.card.metrics})
        self._save_at = time.monotonic() + CHECKPOINT_SECONDS

    def _end(self, status: Status, message: str) -> None:
        trainer = self._trainer
        assert trainer is not None
        if status != "finished":
            self._save(trainer, trainer.validate().accuracy if status == "stopped" else None)
        if status != "paused":
            self._test()
        with self.store.writing() as tx:
            run = tx.get(self.run.id)
            request = run.request
            stepping = run.pause_at is not None and run.pause_at > trainer.step
            changed_mind = run.request != "pause" and (run.pause_at is None or stepping)
            if status == "paused" and (request == "stop" or changed_mind):
                self.run = tx.put(run, status="queued")  # a click came while it was saving
            else:
                run = msgspec.structs.replace(run, request=None, pause_at=None, message=message)
                self.run = tx.put(run, status=status, seconds=trainer.seconds)

    def _test(self) -> None:
        """The only look at the test set: both checkpoints, once the choice between them is made."""
        history = msgspec.to_builtins(self.store.probes(self.run.id))
        tested = {}
        for which in self.run.checkpoints:
            path = self.store.checkpoint_path(self.run.id, which)
            tensors, metadata = unpack(path.read_bytes())
            model = assemble(tensors, metadata)
            score = model.accuracy(*load_split(self.run.dataset, "test"))
            tested[which] = msgspec.structs.replace(model.card.metrics, test_accuracy=score)
            card = msgspec.structs.replace(model.card, metrics=tested[which], history=history)
            write_atomically(path, to_safetensors(model.with_card(card), tensors))
        self.run = self.store.update(self.run.id, checkpoints=tested)

    def _read(self, which: Checkpoint) -> Model:
        return read_model(self.store.checkpoint_path(self.run.id, which))

    def _fail(self, error: Exception) -> None:
        self._trainer = None
        with suppress(Exception):
            self._test()
        with suppress(OSError):
            self.spare.unlink(missing_ok=True)
        failure = {"status": "failed", "message": explain(error), "request": None, "pause_at": None}
        self.run = msgspec.structs.replace(self.run, **failure)
        try:
            self.store.update(self.run.id, **failure)
        except NoSuchRun:  # deleted while it trained
            self.store.remove_files(self.run.id)
        except LabError:
            log.warning("Run %s failed, and shows as interrupted: %s", self.run.id, error)


def explain(error: Exception) -> str:
    """What happened and what to try."""
    if isinstance(error, LabError):
        return str(error)
    if isinstance(error, MemoryError | torch.OutOfMemoryError) or "allocate memory" in str(error):
        return "The run ran out of memory. Try smaller batches or a smaller network."
    if isinstance(error, OSError):
        return storage_trouble(error)
    log.error("Training failed", exc_info=error)
    return f"Training failed ({type(error).__name__}). Try the CPU, or report it with the log."
