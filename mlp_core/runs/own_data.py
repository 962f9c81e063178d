"""One person's data sets, changed with an eye on their runs and their share of the disk."""

from collections.abc import Callable
from itertools import count

from mlp_core.data.collection import Collection
from mlp_core.data.datasets import BUILT_IN
from mlp_core.data.description import MAX_LABEL_LENGTH, Dataset
from mlp_core.data.names import one_line
from mlp_core.data.shelf import Shelf, split_up
from mlp_core.errors import LabError
from mlp_core.runs import limits
from mlp_core.runs.run import ACTIVE, CLASS, Run
from mlp_core.runs.store import Transaction
from mlp_core.runs.workspace import Workspace

MAX_DATASETS = 50
BARRED_IN_NAMES = "@,/"  # they separate the parts of an address or a model ID


class OwnData:
    """Every change holds the store's write lock, so that two tabs cannot undo each other's."""

    def __init__(self, workspace: Workspace) -> None:
        self.store, self.owner = workspace.store, workspace.owner
        self.shelf = Shelf(self.owner)

    def find(self, name: str) -> Dataset:
        """The current version of one's own, even if its name has since been built in."""
        name = one_line(name, MAX_LABEL_LENGTH)
        is_built_in = name in BUILT_IN and not self.shelf.is_taken(name)
        return BUILT_IN[name] if is_built_in else self.shelf.get(name)

    def free_name(self, name: str) -> str:
        """The name as it will be stored. Ask before a long import."""
        if not (name := one_line(name, MAX_LABEL_LENGTH)):
            raise LabError("A data set needs a name.")
        if set(name) & set(BARRED_IN_NAMES):
            raise LabError(f"A data set's name cannot hold any of {' '.join(BARRED_IN_NAMES)}")
        if self._is_taken(name):
            raise LabError(f"There is a data set {name!r} already. Choose another name.")
        return name

    def add(self, name: str, collection: Collection) -> Dataset:
        with self.store.writing() as tx:
            name = self.free_name(name)
            if len(self.shelf.datasets()) >= MAX_DATASETS:
                raise LabError(f"You can keep {MAX_DATASETS} data sets. Delete one first.")
            limits.check_room_on_disk(tx, self.owner, [], collection.stored.nbytes / 2**20)
            return self.shelf.put(collection.described(name=name, title=name))

    def adopt(self, stem: str, collection: Collection) -> tuple[Dataset, bool]:
        """The data set that holds just these examples, and whether it had to be added."""
        fingerprint = split_up(collection)[0].fingerprint
        for dataset in self.shelf.datasets():
            if (dataset.fingerprint, dataset.classes) == (fingerprint, collection.dataset.classes):
                return dataset, False
        return self.add(self.unused_name(stem), collection), True

    def unused_name(self, stem: str) -> str:
        stem = "".join(" " if letter in BARRED_IN_NAMES else letter for letter in stem)
        stem = one_line(stem, MAX_LABEL_LENGTH - 4) or "my data"
        names = (f"{stem} {number}" if number > 1 else stem for number in count(1))
        return next(name for name in names if not self._is_taken(name))

    def edit(self, name: str, change: Callable[[Collection], Collection]) -> Dataset:
        """The change makes a new version. The old one stays for as long as a run uses it."""
        with self.store.writing() as tx:
            before = self.shelf.collection(self.shelf.get(name))
            after, used = change(before), [run.dataset for run in self._users(tx, name)]
            freed = 0 if before.dataset in used else before.stored.nbytes
            if (growth := after.stored.nbytes - freed) > 0:
                limits.check_room_on_disk(tx, self.owner, [], growth / 2**20)
            dataset = self.shelf.put(after)
            self.shelf.keep_only(dataset, used)
            return dataset

    def users(self, name: str) -> list[Run]:
        """The runs that trained on any version of it."""
        with self.store.reading() as tx:
            return self._users(tx, name)

    def remove(self, name: str) -> list[Run]:
        """Returns its runs, whose models still predict."""
        if name in BUILT_IN and not self.shelf.is_taken(name):
            raise LabError(f"{BUILT_IN[name].title} comes with MLP Lab, and cannot be removed.")
        name = one_line(name, MAX_LABEL_LENGTH)
        self.store.select("owner = ?", self.owner)  # finds out which runs were killed
        with self.store.writing() as tx:
            users = self._users(tx, name)
            if busy := [f"#{run.number}" for run in users if run.status in ACTIVE]:
                raise LabError(f"Stop run {', '.join(busy)} first: it is training on {name}.")
            self.shelf.remove(name)
            return users

    def _is_taken(self, name: str) -> bool:
        on_a_shelf = self.shelf.is_taken(name) or Shelf(CLASS).is_taken(name)
        return name.casefold() in (*BUILT_IN, "painted") or on_a_shelf

    def _users(self, tx: Transaction, name: str) -> list[Run]:
        runs = (
            run for run in tx.select("owner = ?", self.owner) if run.dataset.owner == self.owner
        )
        return [run for run in runs if run.dataset.name.casefold() == name.casefold()]
