"""A run being trained or, in a search, a stack of runs that see the same batches."""

import math
import time
from collections.abc import Callable, Iterable

from filelock import Timeout

from mlp_core.errors import LabError
from mlp_core.runs.run import Run, Status
from mlp_core.runs.stacks import stack_mates
from mlp_core.runs.store import NoSuchRun, Store, Transaction
from mlp_core.runs.trainee import Trainee
from mlp_core.training.fast.stacked import Stack
from mlp_core.training.trainer import Trainer

SLICE_SECONDS = 0.2  # between reports, and between looks at what the owner wants


class Job:
    """Owns its runs from construction until they end, when `advance` returns False.

    Raises LabError if the run is not in one of the `expected` states, or someone else has it.
    """

    def __init__(self, store: Store, run_id: str, expected: tuple[Status, ...]) -> None:
        self.store, self.trainees, self._has_begun = store, list[Trainee](), False
        store.get(run_id)  # finds out whether it was killed
        try:
            with store.writing() as tx:
                self._take(tx, run_id, expected)
        except BaseException:
            self.release()
            raise
        self._first = self.trainees[0]
        self._stack = Stack() if self.run.search else None

    @property
    def run(self) -> Run:
        """The one that was asked for, as it was last seen."""
        return self._first.run

    def advance(self, seconds: float = SLICE_SECONDS) -> bool:
        """Train for a moment, and say whether there is more to do. A fault ends one run alone."""
        try:
            self._take_turn(seconds)
        except Exception as error:  # of the store, which they all share
            for trainee in self.trainees:
                trainee.error = trainee.error or error
        for trainee in [t for t in self.trainees if t.error or t.ending]:
            self.trainees.remove(trainee)
            if trainee.error:
                trainee.fail(trainee.error)
            trainee.release()
        return bool(self.trainees)

    def release(self) -> None:
        for trainee in self.trainees:
            trainee.release()

    def _take(self, tx: Transaction, run_id: str, expected: tuple[Status, ...]) -> None:
        run = tx.get(run_id)
        if run.status not in (*expected, "running"):
            raise LabError(f"This run is {run.status}, so it cannot be resumed.")
        for each in (run, *stack_mates(tx, run)) if run.status != "running" else ():
            try:
                self.trainees.append(Trainee(self.store, each))
            except Timeout:
                break
            tx.put(each, status="running", message="")
        if not self.trainees:
            raise LabError("This run is being trained already.")

    def _take_turn(self, seconds: float) -> None:
        """The runs share each transaction, since one takes as long as dozens of steps."""
        if not self._has_begun:
            make = self._stack.trainer if self._stack else Trainer
            _each(self.trainees, lambda trainee: trainee.restore(make))
            self._has_begun, seconds = True, 0  # a first report at once
        with self.store.reading() as tx:
            _each(self.trainees, lambda trainee: trainee.listen(tx), NoSuchRun)
        self._train([t for t in self.trainees if not (t.error or t.ending)], seconds)

        started = time.perf_counter()
        if trained := [t for t in self.trainees if t.report and not t.error]:
            with self.store.writing() as tx:
                _each(trained, lambda trainee: trainee.record_report(tx), NoSuchRun)
        _each(self.trainees, Trainee.save)
        if changed := [t for t in self.trainees if t.has_news and not t.error]:
            with self.store.writing() as tx:
                _each(changed, lambda trainee: trainee.record_news(tx), NoSuchRun)
        for trainee in trained:  # recording counts as training time
            trainee.trainer.seconds += (time.perf_counter() - started) / len(trained)

    def _train(self, trainees: list[Trainee], seconds: float) -> None:
        """The largest of those furthest behind sets the pace. The others reuse its batches."""
        trainees.sort(key=lambda t: (t.trainer.step, -len(t.trainer.learner.flat)))
        goal = self._stack.open_window(trainees[0].trainer) if self._stack and trainees else None
        for trainee in trainees:
            if goal and trainee.trainer.step >= goal:
                break
            try:
                trainee.train(seconds, goal)
                goal, seconds = trainee.trainer.step, math.inf
            except Exception as error:
                trainee.error = error


def _each(
    trainees: Iterable[Trainee], action: Callable[[Trainee], None], own: type[Exception] = Exception
) -> None:
    """A fault of the kind `own` is that run's alone, and it sits out the rest of the turn."""
    for trainee in trainees:
        try:
            if not trainee.error:
                action(trainee)
        except own as error:
            trainee.error = error
