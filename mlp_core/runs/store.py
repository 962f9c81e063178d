"""Runs and their metrics in SQLite, shared by the app, its worker and the command line."""

import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
from filelock import FileLock

from mlp_core.errors import LabError
from mlp_core.paths import home
from mlp_core.runs.run import Checkpoint, History, Run, decode_run
from mlp_core.runs.schema import FORMAT_VERSION, migrate
from mlp_core.training.reports import Point, Probe, Report

MAX_PROBES = 120
# `Run.entry` in SQL. Without json_valid, one damaged row would fail the whole query.
ENTRY = (
    "CASE WHEN json_valid(run) AND json_extract(run, '$.group.kind') = 'search'"
    " THEN json_extract(run, '$.group.id') ELSE id END"
)

# SQLite has no line to wait in: of a room's threads that all try again and again, some never win.
_one_writer, _one_reader = threading.RLock(), threading.RLock()

Record = TypeVar("Record")
_decode_point, _decode_probe = (
    msgspec.json.Decoder(Point).decode,
    msgspec.json.Decoder(Probe).decode,
)


class StoreError(LabError):
    pass


class NoSuchRun(LabError):
    def __init__(self) -> None:
        super().__init__("There is no such run. It may have been deleted.")


class Transaction:
    """Reads and writes that happen all together or not at all."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def select(self, where: str, *values: object) -> list[Run]:
        """The runs that meet an SQL condition, newest first, without any that is unreadable."""
        return [run for _, run in self._rows(where, *values) if run]

    def unreadable(self, owner: str) -> list[str]:
        return [run_id for run_id, run in self._rows("owner = ?", owner) if run is None]

    def get(self, run_id: str) -> Run:
        if found := self.select("id = ?", run_id):
            return found[0]
        raise NoSuchRun

    def megabytes_by_owner(self) -> dict[str, float]:
        query = f"SELECT owner, {_total('megabytes')} FROM runs GROUP BY owner"
        return dict(self.db.execute(query))

    def count(self, where: str) -> int:
        """How many runs meet an SQL condition. A search counts as one."""
        query = f"SELECT count(DISTINCT {ENTRY}) FROM runs WHERE {where}"
        return int(self.db.execute(query).fetchone()[0])

    def seconds_of(self, run: Run) -> float:
        """The training time of the run, or of the whole search that it belongs to."""
        query = f"SELECT {_total('seconds')} FROM runs WHERE owner = ? AND {ENTRY} = ?"
        return float(self.db.execute(query, (run.owner, run.entry)).fetchone()[0])

    def add(self, run: Run) -> Run:
        count = (
            "INSERT INTO numbers VALUES (?, 1)"
            " ON CONFLICT (owner) DO UPDATE SET latest = latest + 1 RETURNING latest"
        )
        ((number,),) = self.db.execute(count, (run.owner,)).fetchall()
        return self.put(run, number=number)

    def put(self, run: Run, **changes: object) -> Run:
        run = msgspec.structs.replace(run, **changes)
        self.db.execute(
            "INSERT INTO runs VALUES (?, ?, ?, ?)"
            " ON CONFLICT (id) DO UPDATE SET status = excluded.status, run = excluded.run",
            (run.id, run.owner, run.status, _json(run)),
        )
        return run

    def add_report(self, run_id: str, report: Report) -> None:
        losses = report.losses.astype("<f4").tobytes()
        row = (run_id, report.point.step, _json(report.point), losses, _json(report.probe))
        self.db.execute("INSERT INTO reports VALUES (?, ?, ?, ?, ?)", row)

    def drop_reports_after(self, run_id: str, step: int) -> None:
        self.db.execute("DELETE FROM reports WHERE run = ? AND step > ?", (run_id, step))

    def _rows(self, where: str, *values: object) -> list[tuple[str, Run | None]]:
        query = f"SELECT id, CAST(run AS BLOB) FROM runs WHERE {where} ORDER BY rowid DESC"
        return [
            (run_id, _decoded(row, decode_run)) for run_id, row in self.db.execute(query, values)
        ]


class Store:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or home()
        self.path = self.folder / "runs.sqlite"

    def run_folder(self, run_id: str) -> Path:
        return self.folder / "runs" / run_id

    def checkpoint_path(self, run_id: str, which: Checkpoint) -> Path:
        return self.run_folder(run_id) / f"{which}.safetensors"

    def lock(self, run_id: str, timeout: float = 0) -> FileLock:
        """Held by whoever trains the run. The system frees it when that process dies."""
        return FileLock(self.run_folder(run_id) / "lock", timeout=timeout, thread_local=False)

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        with _one_writer, self._connect(create=True) as db:
            db.execute("BEGIN IMMEDIATE")
            migrate(db, _version(db))
            yield Transaction(db)
            db.execute("COMMIT")

    @contextmanager
    def reading(self, since: int = 1) -> Iterator[Transaction]:
        """Reading creates nothing, so it works where the home folder is missing or read-only.

        A store that is older than the version `since` reads as an empty one.
        """
        with _one_reader, self._connect(create=False) as db:
            if _version(db) >= since:
                yield Transaction(db)
                return
        with closing(sqlite3.connect(":memory:")) as empty:
            migrate(empty, 0)
            yield Transaction(empty)

    def select(self, where: str, *values: object) -> list[Run]:
        with self.reading() as tx:
            runs = tx.select(where, *values)
        return [self._checked(run) if run.status == "running" else run for run in runs]

    def get(self, run_id: str) -> Run:
        if found := self.select("id = ?", run_id):
            return found[0]
        raise NoSuchRun

    def has(self, run_id: str) -> bool:
        with self.reading() as tx:
            return bool(tx.db.execute("SELECT 1 FROM runs WHERE id = ?", (run_id,)).fetchone())

    def update(self, run_id: str, **changes: object) -> Run:
        with self.writing() as tx:
            return tx.put(tx.get(run_id), **changes)

    def delete(self, *run_ids: str) -> None:
        with self.writing() as tx:
            tx.db.executemany("DELETE FROM runs WHERE id = ?", zip(run_ids))
        for run_id in run_ids:
            self.remove_files(run_id)

    def remove_files(self, run_id: str) -> None:
        shutil.rmtree(self.run_folder(run_id), ignore_errors=True)

    def history(self, run_id: str) -> History:
        with self.reading() as tx:
            query = (
                "SELECT CAST(point AS BLOB), CAST(losses AS BLOB) FROM reports "
                "WHERE run = ? ORDER BY step"
            )
            rows = tx.db.execute(query, (run_id,)).fetchall()
        points = [point for row, _ in rows if (point := _decoded(row, _decode_point))]
        losses = b"".join(row[: len(row) // 4 * 4] for _, row in rows)
        return History(points, np.frombuffer(losses, "<f4"))

    def probes(self, run_id: str) -> list[Probe]:
        """At most MAX_PROBES of them: all the early ones, where most happens, then a selection."""
        with self.reading() as tx:
            query = "SELECT CAST(probe AS BLOB) FROM reports WHERE run = ? ORDER BY step"
            rows = tx.db.execute(query, (run_id,)).fetchall()
        if len(rows) > MAX_PROBES:
            later = np.linspace(20, len(rows) - 1, MAX_PROBES - 20).round().astype(int)
            rows = rows[:20] + [rows[i] for i in later]
        return [probe for (row,) in rows if (probe := _decoded(row, _decode_probe))]

    def _checked(self, run: Run) -> Run:
        """A run that says it is running, and whose lock nobody holds, was interrupted."""
        with suppress(OSError, StoreError), self.lock(run.id):  # a lock's Timeout is an OSError
            run = msgspec.structs.replace(run, status="interrupted")
            with self.writing() as tx:
                run = next(iter(tx.select("id = ?", run.id)), run)
                if run.status == "running":
                    run = tx.put(run, status="interrupted", request=None, pause_at=None)
        return run

    @contextmanager
    def _connect(self, create: bool) -> Iterator[sqlite3.Connection]:
        # SQLite's default journal, unlike WAL, can be read on a full, read-only or network disk.
        try:
            if create:
                self.folder.mkdir(parents=True, exist_ok=True)
            path = self.path if create or self.path.exists() else ":memory:"
            with closing(sqlite3.connect(path, timeout=20, isolation_level=None)) as db:
                db.execute("PRAGMA foreign_keys = ON")
                yield db
        except (OSError, sqlite3.OperationalError) as error:
            raise StoreError(storage_trouble(error)) from error
        except sqlite3.DatabaseError as error:
            raise StoreError(
                f"runs.sqlite in MLP_LAB_HOME is damaged ({error}). Restore it from a backup, or "
                "move it away to start afresh. The models in the runs folder can be uploaded again."
            ) from error


def storage_trouble(error: Exception) -> str:
    cause = getattr(error, "strerror", None) or error
    advice = "Free some disk space"
    if isinstance(error, PermissionError):
        advice = "Close any program that holds its files, such as a backup or sync tool"
    return (
        f"The folder for runs cannot be used ({cause}). {advice}, or set MLP_LAB_HOME to a "
        "folder that you can write to."
    )


def _version(db: sqlite3.Connection) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise StoreError("These runs were stored by a newer MLP Lab. Update MLP Lab to open them.")
    return version


def _total(field: str) -> str:
    return f"total(CASE WHEN json_valid(run) THEN json_extract(run, '$.{field}') END)"


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _decoded(row: bytes, decode: Callable[[bytes], Record]) -> Record | None:
    """None for a damaged row, which must not take the others with it."""
    try:
        return decode(row)
    except (msgspec.DecodeError, ValueError):
        return None
