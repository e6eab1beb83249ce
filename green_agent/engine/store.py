"""Runs and their trials in SQLite. All its work happens on a thread of its own."""

import asyncio
import contextlib
import hashlib
import json
import sqlite3
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

from green_agent.core.errors import BadRequest, RunFailed, one_line
from green_agent.core.result import Result
from green_agent.core.run import Run
from green_agent.core.trial import Trial
from green_agent.environment import Environment

SCHEMA_VERSION = 1
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS runs (run_id TEXT PRIMARY KEY, run TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS trials (
    run_id TEXT NOT NULL REFERENCES runs,
    task_id TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    result TEXT NOT NULL,
    briefings TEXT NOT NULL,
    trial TEXT NOT NULL,
    UNIQUE (run_id, task_id, attempt)
);
CREATE INDEX IF NOT EXISTS outcomes ON trials (run_id, outcome);
CREATE TABLE IF NOT EXISTS briefings (digest TEXT PRIMARY KEY, text TEXT NOT NULL);
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""

T = TypeVar("T")


@dataclass(frozen=True)
class Listing:
    run: Run
    trials: int
    passed: int


class Store:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = ThreadPoolExecutor(1, "store")
        self._connection: sqlite3.Connection | None = None

    @classmethod
    @contextlib.asynccontextmanager
    async def open(cls) -> AsyncIterator[Self]:
        store = cls(Environment().home.expanduser() / "runs.sqlite")
        try:
            yield store
        finally:
            await asyncio.shield(asyncio.wrap_future(store._thread.submit(store._close)))
            store._thread.shutdown(wait=False)

    async def save_run(self, run: Run) -> None:
        upsert = "INSERT INTO runs VALUES (?, ?) ON CONFLICT DO UPDATE SET run = excluded.run"
        await self._transact(lambda db: db.execute(upsert, (run.run_id, run.model_dump_json())).close())

    async def add_trial(self, run_id: str, trial: Trial, result: Result) -> None:
        def insert(db: sqlite3.Connection) -> None:
            # Trials mostly share their briefing, which is often longer than all that follows it.
            digests = {role: hashlib.sha256(text.encode()).hexdigest() for role, text in trial.briefings.items()}
            texts = zip(digests.values(), trial.briefings.values(), strict=True)
            db.executemany("INSERT OR IGNORE INTO briefings VALUES (?, ?)", texts)
            key = (run_id, result.task_id, result.attempt)
            record = trial.model_dump_json(exclude={"briefings"}, exclude_defaults=True)
            values = (*key, result.outcome, result.model_dump_json(), json.dumps(digests), record)
            db.execute("INSERT INTO trials VALUES (?, ?, ?, ?, ?, ?, ?)", values)

        await self._transact(insert)

    async def runs(self) -> list[Listing]:
        """Newest first."""
        query = """
            SELECT run, count(outcome), count(*) FILTER (WHERE outcome = 'passed')
            FROM runs LEFT JOIN trials USING (run_id) GROUP BY runs.rowid ORDER BY runs.rowid DESC
        """
        return await self._transact(
            lambda db: [Listing(Run.model_validate_json(run), *counts) for run, *counts in db.execute(query)]
        )

    async def run(self, run_id: str) -> Run:
        query = "SELECT run FROM runs WHERE run_id = ?"
        if not (row := await self._transact(lambda db: db.execute(query, (run_id,)).fetchone())):
            raise BadRequest(f"There is no run {one_line(run_id, 100)!r}. `green-agent runs` lists them.")
        return Run.model_validate_json(row[0])

    async def records(self, run_id: str) -> AsyncIterator[tuple[Result, Trial]]:
        """In the order of the tasks, with one transcript in memory at a time."""
        for result in await self.results(run_id):
            yield result, await self.trial(run_id, result.task_id, result.attempt)

    async def results(self, run_id: str) -> list[Result]:
        """In the order of the tasks."""

        def select(db: sqlite3.Connection) -> list[Result]:
            rows = db.execute("SELECT result FROM trials WHERE run_id = ?", (run_id,))
            results = [Result.model_validate_json(result) for (result,) in rows]
            return sorted(results, key=lambda result: (result.position, result.attempt))

        return await self._transact(select)

    async def trial(self, run_id: str, task_id: str, attempt: int = 0) -> Trial:
        def select(db: sqlite3.Connection) -> Trial:
            query = "SELECT trial, briefings FROM trials WHERE run_id = ? AND task_id = ? AND attempt = ?"
            if not (row := db.execute(query, (run_id, task_id, attempt)).fetchone()):
                raise BadRequest(f"Run {run_id} has no attempt {attempt} at task {task_id}.")
            briefings = {
                role: db.execute("SELECT text FROM briefings WHERE digest = ?", (digest,)).fetchone()[0]
                for role, digest in json.loads(row[1]).items()
            }
            return Trial.model_validate_json(row[0]).model_copy(update={"briefings": briefings})

        return await self._transact(select)

    async def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def run() -> T:
            try:
                self._connection = self._connection or self._connect()
                with self._connection:
                    return work(self._connection)
            except (sqlite3.Error, OSError) as error:
                raise RunFailed(f"Cannot use the store at {self._path}: {error}.") from None

        # Shielded, so that cancelling a run does not drop a finished trial that waits its turn.
        return await asyncio.shield(asyncio.wrap_future(self._thread.submit(run)))

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        db = sqlite3.connect(self._path, timeout=60)
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > SCHEMA_VERSION:
            db.close()
            raise sqlite3.DatabaseError("a newer version of green-agent wrote it")
        # SQLite does not wait for this lock. Whoever holds it is making the same lasting switch.
        with contextlib.suppress(sqlite3.OperationalError):
            db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        if version < SCHEMA_VERSION:
            db.executescript(SCHEMA)
        return db

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
