"""One person's runs, and everything that they can do with them."""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from mlp_core.data.datasets import is_available, require
from mlp_core.data.description import Dataset
from mlp_core.data.names import one_line
from mlp_core.data.shelf import Shelf
from mlp_core.errors import LabError
from mlp_core.models.files import to_safetensors
from mlp_core.models.model import Card, Metrics, Model
from mlp_core.paths import write_atomically
from mlp_core.runs import limits, queue
from mlp_core.runs.model_splits import split_of
from mlp_core.runs.run import ACTIVE, CLASS, LOCAL, RESUMABLE, Group, Run, Status
from mlp_core.runs.store import ENTRY, NoSuchRun, Store, Transaction
from mlp_core.training.recipe import MAX_LEARNING_RATE, MIN_LEARNING_RATE, Recipe
from mlp_core.training.scoring import metric_for, with_test_scores

MAX_NAME_LENGTH = 200  # a name made of changed settings must keep its last one

_IN_ENTRY = f"owner = ?1 AND (id = ?2 OR {ENTRY} = ?2)"


class Workspace:
    """To a workspace, other people's runs do not exist."""

    def __init__(self, store: Store, owner: str = LOCAL) -> None:
        self.store, self.owner = store, owner

    def runs(self) -> list[Run]:
        return self.store.select("owner = ?", self.owner)

    def runs_and_shared(self) -> list[Run]:
        """With the models that a lecturer shares, which can be used but not changed."""
        return self.store.select("owner IN (?, ?)", self.owner, CLASS)

    def datasets_and_shared(self) -> list[Dataset]:
        return Shelf(CLASS).datasets() + Shelf(self.owner).datasets()

    def unreadable(self) -> list[str]:
        """The ids of runs whose entry in the store is damaged."""
        with self.store.reading() as tx:
            return tx.unreadable(self.owner)

    def get(self, run_id: str) -> Run:
        return self._mine(self.store.get(run_id))

    def entry(self, entry_id: str) -> list[Run]:
        """The runs of a search in the order of their making, or the one run with that id."""
        if found := self.store.select(_IN_ENTRY, self.owner, entry_id):
            return found[::-1]
        raise NoSuchRun

    def place_in_queue(self, run_id: str) -> int:
        """Counted from 1; 0 if the run is not waiting."""
        line = [run.id for run in queue.waiting_line(queue.active(self.store))]
        return line.index(run_id) + 1 if run_id in line else 0

    def start(
        self,
        recipes: Sequence[tuple[str, Recipe]],
        group: Group | None = None,
        status: Status = "queued",
    ) -> list[Run]:
        """Add named runs: all of them or, if there is no room, none."""
        runs, now = [], time.time()
        search = group.id if group and group.kind == "search" else ""
        for name, recipe in recipes:
            if problems := recipe.problems():
                raise LabError(" ".join(problems))
            if recipe.device in ("cuda", "mps"):
                from mlp_core.training.devices import preferred_device  # PyTorch is slow to load

                preferred_device(recipe)
            run = Run(
                id=new_id(),
                owner=self.owner,
                name=clean_name(name),
                created=now,
                dataset=recipe.dataset,
                model=recipe.architecture.model,
                recipe=recipe,
                group=group,
                megabytes=limits.megabytes_needed(recipe, bool(search)),
                status=status,
                queued_at=now,
            )
            runs.append(run)
        datasets = {run.dataset for run in runs}
        for dataset in datasets:
            require(dataset)
        with self.store.writing() as tx:
            limits.check_room_on_disk(tx, self.owner, runs)
            for dataset in datasets:
                require(dataset)  # again, now that no edit can clear this version away
            if status == "queued":
                limits.check_room_in_queue(tx, self.owner, 1 if search else len(runs), search)
            return [tx.add(run) for run in runs]

    def own_copy(self, given: Dataset) -> Dataset:
        """One's own or shared data set with the same content as a file's, or else the file's."""
        mine = [*self.datasets_and_shared(), *(run.dataset for run in self.runs())]
        mine = [dataset.with_inputs(given.inputs) for dataset in mine]
        same = (d for d in mine if d.fingerprint == given.fingerprint and is_available(d))
        return next((d for d in same if d.reads_like(given) and d.classes == given.classes), given)

    def add_model(self, name: str, model: Model) -> Run:
        """Keep an uploaded model. Its scores are measured here, not taken from the file."""
        dataset, claimed = self.own_copy(model.dataset), model.card.metrics
        metric = metric_for(dataset) if is_available(dataset) else claimed.metric
        metrics = Metrics(claimed.step, claimed.train_seconds, metric=metric)
        if is_available(dataset):
            here = replace(model, dataset=dataset, card=Card(metrics))
            validation = split_of(replace(model, dataset=dataset), "validation")
            metrics = with_test_scores(here).validated(here.score(*validation))
        content = to_safetensors(model.with_card(Card(metrics, model.card.recipe)))
        run = Run(
            id=new_id(),
            owner=self.owner,
            name=clean_name(name),
            created=time.time(),
            dataset=dataset,
            model=model.architecture.model,
            recipe=None,
            megabytes=len(content) / 2**20,
            status="finished",
            checkpoints={"best": metrics},
        )
        with self.store.writing() as tx:
            limits.check_room_on_disk(tx, self.owner, [run])
            self.store.run_folder(run.id).mkdir(parents=True)
            write_atomically(self.store.checkpoint_path(run.id, "best"), content)
            return tx.add(run)

    def pause(self, entry_id: str) -> None:
        """A run, or all of a search."""
        with self._editing_all(entry_id) as (tx, runs):
            for run in runs:
                if run.status == "running":
                    tx.put(run, request="pause")
                elif run.status == "queued":
                    tx.put(run, status="paused", request=None, pause_at=None)

    def resume(self, entry_id: str) -> None:
        """A run, or all of a search but its diverged runs, which would only diverge again."""
        with self._editing_all(entry_id) as (tx, runs):
            halted = [run for run in runs if run.status in RESUMABLE]
            self._enqueue(tx, [run for run in halted if run.id == entry_id or not run.diverged])
            for run in runs:
                if run.status in ACTIVE and run.request != "stop":
                    tx.put(run, request=None, pause_at=None)

    def single_step(self, run_id: str) -> None:
        with self._editing(run_id) as (tx, run):
            if run.status == "paused":
                self._enqueue(tx, [run], pause_at=run.step + 1)
            elif run.status in ACTIVE and run.pause_at:  # the last click is still being served
                tx.put(run, pause_at=run.pause_at + 1)

    def stop(self, run_id: str) -> None:
        with self._editing(run_id) as (tx, run):
            if run.status == "running":
                tx.put(run, request="stop")
            elif run.status in ("queued", "paused", "interrupted") and run.checkpoints:
                tx.put(run, status="queued", request="stop")  # for the worker to test it
            elif run.status in ("queued", "paused", "interrupted"):
                tx.put(run, status="stopped")

    def set_learning_rate(self, run_id: str, rate: float) -> None:
        if not MIN_LEARNING_RATE <= rate <= MAX_LEARNING_RATE:
            raise LabError(f"Learning rates go from {MIN_LEARNING_RATE} to {MAX_LEARNING_RATE}.")
        with self._editing(run_id) as (tx, run):
            if rate != run.peak_rate:
                tx.put(run, new_rate=rate)

    def rename(self, run_id: str, name: str) -> None:
        with self._editing(run_id) as (tx, run):
            tx.put(run, name=clean_name(name))

    def delete(self, *entry_ids: str) -> None:
        """Runs and whole searches: all of them or, if one is not there, none."""
        damaged = set(entry_ids) & set(self.unreadable())
        sound = (run.id for each in entry_ids if each not in damaged for run in self.entry(each))
        self.store.delete(*damaged, *sound)

    def _enqueue(self, tx: Transaction, runs: list[Run], pause_at: int | None = None) -> None:
        """One run, or several of one search."""
        if not runs:
            return
        first = min(runs, key=lambda run: run.seconds)
        if reason := limits.out_of_time(tx, first):
            raise LabError(reason)
        require(first.dataset)
        limits.check_room_in_queue(tx, self.owner, 1, first.entry if first.search else "")
        requests = {"request": None, "pause_at": pause_at, "queued_at": time.time()}
        for run in runs:
            tx.put(run, status="queued", message="", **requests)

    @contextmanager
    def _editing_all(self, entry_id: str) -> Iterator[tuple[Transaction, list[Run]]]:
        self.entry(entry_id)  # finds out which runs were killed
        with self.store.writing() as tx:
            yield tx, tx.select(_IN_ENTRY, self.owner, entry_id)

    @contextmanager
    def _editing(self, run_id: str) -> Iterator[tuple[Transaction, Run]]:
        with self.store.writing() as tx:
            yield tx, self._mine(tx.get(run_id))

    def _mine(self, run: Run) -> Run:
        if run.owner != self.owner:
            raise NoSuchRun
        return run


def new_id() -> str:
    return secrets.token_hex(5)


def clean_name(name: str) -> str:
    return one_line(name, MAX_NAME_LENGTH) or "Unnamed run"
