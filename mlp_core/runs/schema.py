"""The tables of runs.sqlite, as the steps from one format version to the next."""

import sqlite3

_STEPS = (
    (
        "CREATE TABLE runs (id TEXT PRIMARY KEY, owner TEXT NOT NULL, status TEXT NOT NULL,"
        " run TEXT NOT NULL)",
        "CREATE INDEX runs_by_owner ON runs (owner)",
        "CREATE INDEX runs_by_status ON runs (status)",
        "CREATE TABLE reports (run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,"
        " step INTEGER NOT NULL, point TEXT NOT NULL, losses BLOB NOT NULL, probe TEXT NOT NULL,"
        " PRIMARY KEY (run, step))",
    ),
    (
        "CREATE TABLE numbers (owner TEXT PRIMARY KEY, latest INTEGER NOT NULL)",
        "INSERT INTO numbers SELECT owner, max(count(*), coalesce(max(CASE WHEN json_valid(run)"
        " THEN json_extract(run, '$.number') END), 0)) FROM runs GROUP BY owner",
    ),
    (),  # the same tables, but a run's JSON has its group, and settings that version 2 refuses
    (  # a run's JSON also has more settings, and scores by other metrics than accuracy
        "CREATE TABLE lecturers (owner TEXT PRIMARY KEY, is_signed_in INTEGER NOT NULL)",
        "CREATE TABLE guesses (lesson TEXT NOT NULL, owner TEXT NOT NULL, choice TEXT NOT NULL,"
        " PRIMARY KEY (lesson, owner))",
        "CREATE TABLE hand_ins (name TEXT PRIMARY KEY, row BLOB NOT NULL)",
    ),
    (),  # a run's JSON has the gate, and its fold
)
FORMAT_VERSION = len(_STEPS)
WITH_CLASS = 4  # the first version with a class's tables


def migrate(db: sqlite3.Connection, version: int) -> None:
    """Bring a database up to date, within the caller's transaction. An empty one is version 0."""
    for reached, statements in enumerate(_STEPS[version:], start=version + 1):
        for statement in (*statements, f"PRAGMA user_version = {reached}"):
            db.execute(statement)
