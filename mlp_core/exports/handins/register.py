"""The lecturer's table of hand-ins, in the run store. No limit on runs applies to it."""

import csv
import hashlib
import io
import secrets
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count

import msgspec

from mlp_core.data.names import natural_order
from mlp_core.data.sources.tables.writing import escaped
from mlp_core.errors import LabError
from mlp_core.exports.handins.checking import Row, check, remarks
from mlp_core.exports.handins.finding import find_models
from mlp_core.exports.handins.making import DECIMALS
from mlp_core.paths import write_atomically
from mlp_core.runs.schema import WITH_CLASS
from mlp_core.runs.store import Transaction
from mlp_core.runs.workspace import Workspace

MAX_ROWS = 500
MAX_SENT, MAX_SENT_MB = 10, 100  # by one browser
SCORE_COLUMNS = ("claimed_val", "claimed_test", "measured_val", "measured_test", "baseline_test")

Rows = dict[str, Row]  # by name


class Register:
    """There is one table. The workspace is where a model's data set is looked for."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.store = workspace, workspace.store
        self.folder = self.store.folder / "class" / "hand-ins"  # of those that came by a press
        self.strays: list[str] = []  # the names of files that are no hand-ins

    @property
    def rows(self) -> list[Row]:
        with self.store.reading(WITH_CLASS) as tx:
            return sorted(_read(tx).values(), key=lambda row: natural_order(row.name))

    def add(self, files: Sequence[tuple[str, bytes]]) -> Iterator[Row]:
        """Gives each row as it is measured. They join the table together, after the last.

        A copy of another's hand-in has its name too, so only a row that could not be measured
        ever gives way to a later one.
        """
        new, strays = list[Row](), list[str]()
        for found in find_models(files):
            row = check(found, self.workspace)
            if found.is_stray:
                strays.append(row.name)
                continue
            new.append(row)
            if len(new) > MAX_ROWS:
                break
            yield row
        self.strays += strays
        with self._editing() as rows:
            entered = [_enter(rows, row) for row in new]
        if not all(entered):
            raise LabError(f"The table takes {MAX_ROWS} hand-ins. The rest were left out.")

    def receive(self, content: bytes) -> bool:
        """A student's press. Returns whether it replaced theirs of that name and data set."""
        row = check(next(find_models([("hand-in.zip", content)])), self.workspace)
        if not row.student:
            raise LabError("Give your name, so that your lecturer knows whose work this is.")
        sender = _digest(self.workspace.owner)
        stem = f"{sender}-{_digest(row.student.casefold() + row.fingerprint)}"
        file = self.folder / f"{stem}-{secrets.token_hex(4)}.zip"  # a kill keeps the earlier one
        with self._editing() as rows:
            sent = {*self.folder.glob(f"{sender}-*")} - {*self.folder.glob(f"{stem}*")}
            others = [path.stat().st_size for path in sent]
            if len(others) >= MAX_SENT or sum(others) + len(content) > MAX_SENT_MB * 2**20:
                raise LabError(f"A browser can hand in {MAX_SENT} ZIPs, and {MAX_SENT_MB} MB.")
            earlier = [rows.pop(name) for name in list(rows) if rows[name].file.startswith(stem)]
            if not _enter(rows, msgspec.structs.replace(row, name=row.student, file=file.name)):
                raise LabError("Your lecturer's table of hand-ins is full. Please tell them.")
            self.folder.mkdir(parents=True, exist_ok=True)
            write_atomically(file, content)
        self._delete_unlisted(f"*{stem}*")
        return bool(earlier)

    def clear(self) -> None:
        self.strays = []
        with self.store.writing() as tx:
            tx.db.execute("DELETE FROM hand_ins")
        self._delete_unlisted("*")

    def received_zip(self) -> bytes:
        """The hand-ins that came by a press, each under its student's name."""
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for place, row in enumerate((row for row in self.rows if row.file), start=1):
                name = "".join(c if c.isalnum() else " " for c in row.name).strip()
                archive.write(self.folder / row.file, f"{place} {name}.zip")
        return content.getvalue()

    def to_csv(self) -> bytes:
        """Names are students' text, so none may pass for a formula. The mark is for Excel."""
        file, rows = io.StringIO(), self.rows
        writer, alike = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC), twins(rows)
        metrics = dict.fromkeys(row.metric for row in rows if row.weights) or ["accuracy"]
        columns = [*SCORE_COLUMNS, *["withheld_test"] * any(r.withheld is not None for r in rows)]
        scores = [f"{column}_{metric}" for metric in metrics for column in columns]
        first, last = ("hand_in", "dataset", "network", "parameters"), ("weights", "remarks")
        writer.writerow([*first, *scores, *last, "rank", "student", "answer"])
        for rank, row in ranked(rows):
            words = map(escaped, (row.name, row.dataset, row.network))
            own = (*row.claimed, *row.measured, row.baseline, row.withheld)[: len(columns)]
            shares = [
                score and round(score, DECIMALS) if metric == row.metric else None
                for metric in metrics
                for score in own
            ]
            weights = row.weights and f"#{row.weights[:12]}"  # or 12e345 would become a number
            said = escaped(" ".join(remarks(row, alike[row.name])))
            written = map(escaped, (row.student, row.answer))
            writer.writerow([*words, row.parameters, *shares, weights, said, rank, *written])
        return file.getvalue().encode("utf-8-sig")

    def _delete_unlisted(self, pattern: str) -> None:
        """Only after the table has changed, so that no row is ever without its file."""
        with self._editing() as rows:
            listed = {self.folder / row.file for row in rows.values()}
            for file in {*self.folder.glob(pattern)} - listed:
                with suppress(OSError):  # Windows, while it is being read
                    file.unlink()

    @contextmanager
    def _editing(self) -> Iterator[Rows]:
        with self.store.writing() as tx:
            before = _read(tx)
            yield (rows := dict(before))
            tx.db.executemany("DELETE FROM hand_ins WHERE name = ?", zip(before.keys() - rows))
            changed = (row for name, row in rows.items() if row is not before.get(name))
            values = ((row.name, msgspec.json.encode(row)) for row in changed)
            tx.db.executemany("REPLACE INTO hand_ins VALUES (?, ?)", values)


def ranked(rows: Sequence[Row]) -> list[tuple[int | None, Row]]:
    """Data set by data set, the best first. Equal scores share a rank. Last come those without."""
    contests: defaultdict[object, list[tuple[float, Row]]] = defaultdict(list)
    for row in rows:
        if row.score is not None:
            contests[row.fingerprint, row.metric].append((row.score, row))
    placed: list[tuple[int | None, Row]] = [
        (1 + sum(other > score for other, _ in entries), row)
        for entries in sorted(contests.values(), key=len, reverse=True)
        for score, row in sorted(entries, key=lambda entry: -entry[0])
    ]
    return placed + [(None, row) for row in rows if row.score is None]


def twins(rows: Sequence[Row]) -> dict[str, list[str]]:
    """For each row's name, what else has the same weights."""
    names: defaultdict[str, list[str]] = defaultdict(list)
    for row in rows:
        names[row.weights] += [row.name] * bool(row.weights)
    return {
        row.name: [row.given] * bool(row.given) + [n for n in names[row.weights] if n != row.name]
        for row in rows
    }


def _enter(rows: Rows, row: Row) -> bool:
    """Under a free name. False if the table is full."""
    names = (row.name + f" ({n})" * (n > 1) for n in count(1))
    name = next(n for n in names if n not in rows or _mends(row, rows[n]))
    if has_room := name in rows or len(rows) < MAX_ROWS:
        rows[name] = msgspec.structs.replace(row, name=name)
    return has_room


def _mends(row: Row, earlier: Row) -> bool:
    is_the_same = earlier.weights == row.weights and not earlier.file
    return bool(earlier.problem) and not row.problem and is_the_same


def _read(tx: Transaction) -> Rows:
    rows = {}
    for name, stored in tx.db.execute("SELECT name, row FROM hand_ins"):
        rows[name] = Row(name, problem="Its entry in runs.sqlite is damaged.")
        with suppress(msgspec.DecodeError):
            rows[name] = msgspec.json.decode(stored, type=Row)
    return rows


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
