"""The SQLite file behind the store. All its work happens on a thread of its own."""

import asyncio
import contextlib
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from green_agent.core.errors import RunFailed

SCHEMA_VERSION = 1
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS runs (run_id TEXT PRIMARY KEY, run TEXT NOT NULL, tally TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS trials (
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    task_id TEXT NOT NULL,
    position INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    result TEXT NOT NULL,
    briefings TEXT NOT NULL,
    trial TEXT NOT NULL,
    UNIQUE (run_id, task_id, attempt)
);
CREATE INDEX IF NOT EXISTS task_order ON trials (run_id, position, attempt, outcome);
CREATE TABLE IF NOT EXISTS briefings (
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    digest TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (run_id, digest)
);
CREATE TABLE IF NOT EXISTS ledger (
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    entry_id TEXT NOT NULL,
    entry TEXT NOT NULL,
    UNIQUE (run_id, entry_id)
);
CREATE TRIGGER IF NOT EXISTS append_only BEFORE UPDATE ON ledger
BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""

T = TypeVar("T")


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = ThreadPoolExecutor(1, "store")
        self._connection: sqlite3.Connection | None = None

    async def transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def run() -> T:
            try:
                self._connection = self._connection or self._connect()
                with self._connection:
                    return work(self._connection)
            except (sqlite3.Error, OSError) as error:
                raise RunFailed(f"Cannot use the store at {self._path}: {error}.") from None

        # Shielded, so that cancelling a run does not drop a finished trial that waits its turn.
        return await asyncio.shield(asyncio.wrap_future(self._thread.submit(run)))

    async def close(self) -> None:
        closed = self._thread.submit(lambda: self._connection.close() if self._connection else None)
        self._thread.shutdown(wait=False)
        await asyncio.shield(asyncio.wrap_future(closed))

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        db = sqlite3.connect(self._path, timeout=60)
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > SCHEMA_VERSION:
            db.close()
            raise sqlite3.DatabaseError("a newer version of green-agent wrote it")
        if not version:
            db.execute("PRAGMA auto_vacuum = FULL")  # Deleting a run then gives its space back.
        # SQLite does not wait for this lock. Whoever holds it is making the same lasting switch.
        with contextlib.suppress(sqlite3.OperationalError):
            db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA foreign_keys = ON")
        if not version:
            db.executescript(SCHEMA)
        return db
