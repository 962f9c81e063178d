"""Who leads a class, and what the room has done. Of students' work it gives out only counts."""

from collections import Counter
from contextlib import suppress

from mlp_core.runs.run import LOCAL
from mlp_core.runs.schema import WITH_CLASS
from mlp_core.runs.store import Store, StoreError

_IS_STUDENT = f"owner != '{LOCAL}' AND owner NOT IN (SELECT owner FROM lecturers)"
_EARLIER_CLASS = ""  # in place of a guess: this student's runs are no longer counted
_GROUP = "CASE WHEN json_valid(run) THEN json_extract(run, '$.group.id') END"


class Classroom:
    """A lesson is named by its file, which also ends the id of its runs' group."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def lecturers(self) -> dict[str, bool]:
        """Who has shown the secret, and whether they are signed in. With any, a class is on."""
        with suppress(StoreError), self.store.reading(WITH_CLASS) as tx:  # other pages say why
            return {owner: bool(flag) for owner, flag in tx.db.execute("SELECT * FROM lecturers")}
        return {}

    def appoint(self, owner: str) -> None:
        with self.store.writing() as tx:
            tx.db.execute("REPLACE INTO lecturers VALUES (?, true)", (owner,))

    def dismiss(self, owner: str) -> None:
        with self.store.writing() as tx:
            tx.db.execute("UPDATE lecturers SET is_signed_in = false WHERE owner = ?", (owner,))

    def guess(self, owner: str, lesson: str, choice: str) -> None:
        """It replaces the owner's earlier one, until their runs have told them the answer."""
        with self.store.writing() as tx:
            if not tx.db.execute(_finishers("owner = ?2"), (lesson, owner)).fetchone():
                tx.db.execute("REPLACE INTO guesses VALUES (?, ?, ?)", (lesson, owner, choice))

    def guesses(self, lesson: str) -> Counter[str]:
        with self.store.reading(WITH_CLASS) as tx:
            query = f"SELECT choice FROM guesses WHERE lesson = ? AND choice != ? AND {_IS_STUDENT}"
            return Counter(choice for (choice,) in tx.db.execute(query, (lesson, _EARLIER_CLASS)))

    def finished(self, lesson: str) -> int:
        """How many students have run it to the end."""
        earlier = "SELECT owner FROM guesses WHERE lesson = ?1 AND choice = ?2"
        query = _finishers(f"{_IS_STUDENT} AND owner NOT IN ({earlier})")
        with self.store.reading(WITH_CLASS) as tx:
            return len(tx.db.execute(query, (lesson, _EARLIER_CLASS)).fetchall())

    def reset(self, lesson: str) -> None:
        """For the next class, both counts start from 0. Students keep their runs."""
        with self.store.writing() as tx:
            tx.db.execute("DELETE FROM guesses WHERE lesson = ?", (lesson,))
            query = f"INSERT INTO guesses SELECT ?1, owner, ?2 FROM ({_finishers(_IS_STUDENT)})"
            tx.db.execute(query, (lesson, _EARLIER_CLASS))


def _finishers(among: str) -> str:
    """SQL for the owners of a finished attempt at the lesson ?1."""
    return (
        "SELECT DISTINCT owner"
        f" FROM (SELECT owner, status, {_GROUP} AS attempt FROM runs WHERE {among})"
        " WHERE substr(attempt, instr(attempt, ' ') + 1) = ?1"
        " GROUP BY owner, attempt HAVING min(status = 'finished')"
    )
