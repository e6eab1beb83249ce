"""Runs and their trials, kept so that any number of processes can share them."""

import contextlib
import functools
import hashlib
import json
import sqlite3
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from green_agent.core.errors import BadRequest, one_line
from green_agent.core.outline import Outline, outlined
from green_agent.core.result import Outcome, Result
from green_agent.core.run import Run
from green_agent.core.trial import Trial
from green_agent.engine.claims import Claims
from green_agent.engine.database import Database
from green_agent.engine.reserve import Reserve
from green_agent.environment import Environment

BATCH_CHARACTERS = 2**20
TALLY = {"seconds", "spent", "faults_retried"}
"""The fields of a run that are saved with every trial, so that a kill does not refill its budget."""
SELECT_RECORDS = "SELECT result, briefings, trial FROM trials WHERE run_id = ?"

Key = tuple[str, int]
"""A trial's task id and attempt."""


@dataclass(frozen=True)
class Listing:
    run: Run
    trials: int
    passed: int


class Store:
    def __init__(self, home: Path) -> None:
        self._database = Database(home / "runs.sqlite")
        self._claims = Claims(home / "claims")
        self._reserves = home / "reserves"

    @classmethod
    @contextlib.asynccontextmanager
    async def open(cls) -> AsyncIterator[Self]:
        store = cls(Environment().home.expanduser())
        try:
            yield store
        finally:
            await store._database.close()

    def claim(self, run_id: str) -> AbstractAsyncContextManager[None]:
        """Whoever changes a run holds this. Raises `BadRequest` if somebody else does."""
        return self._claims.claim(run_id)

    @contextlib.asynccontextmanager
    async def reopen(self, run_id: str) -> AsyncIterator[Run]:
        """Claim a stored run, and yield it as it then stands."""
        await self.run(run_id)
        async with self.claim(run_id):
            yield await self.run(run_id)

    def reserve(self, run_id: str) -> Reserve:
        return Reserve(self._reserves / run_id)

    async def save_run(self, run: Run) -> None:
        upsert = (
            "INSERT INTO runs VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET run = excluded.run, tally = excluded.tally"
        )
        values = run.run_id, run.model_dump_json(exclude=TALLY), run.model_dump_json(include=TALLY)
        await self._database.transact(lambda db: db.execute(upsert, values).close())

    async def add_trial(self, run: Run, trial: Trial, result: Result) -> None:
        """In place of any earlier record of that attempt."""
        run_id = run.run_id

        def insert(db: sqlite3.Connection) -> None:
            # Trials mostly share their briefing, which is often longer than all that follows it.
            digests = {role: hashlib.sha256(text.encode()).hexdigest() for role, text in trial.briefings.items()}
            texts = [(run_id, digests[role], text) for role, text in trial.briefings.items()]
            key = (run_id, result.task_id, result.position, result.attempt)
            record = trial.model_dump_json(exclude={"briefings"}, exclude_defaults=True)
            values = (*key, result.outcome, result.model_dump_json(), json.dumps(digests), record)
            db.executemany("INSERT OR IGNORE INTO briefings VALUES (?, ?, ?)", texts)
            db.execute("INSERT OR REPLACE INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
            db.execute("UPDATE runs SET tally = ? WHERE run_id = ?", (run.model_dump_json(include=TALLY), run_id))

        await self._database.transact(insert)

    async def delete(self, run_id: str) -> None:
        async with self.reopen(run_id):
            self.reserve(run_id).free()
            await self._database.transact(lambda db: db.execute("DELETE FROM runs WHERE run_id = ?", (run_id,)).close())
            self._claims.forget(run_id)

    async def runs(self) -> list[Listing]:
        """Newest first."""
        query = """
            SELECT json_patch(run, tally), count(outcome), count(*) FILTER (WHERE outcome = 'passed')
            FROM runs LEFT JOIN trials USING (run_id) GROUP BY runs.rowid ORDER BY runs.rowid DESC
        """
        return await self._database.transact(
            lambda db: [Listing(self._read_run(run), *counts) for run, *counts in db.execute(query)]
        )

    async def run(self, run_id: str) -> Run:
        def select(db: sqlite3.Connection) -> Run:
            query = "SELECT json_patch(run, tally) FROM runs WHERE run_id = ?"
            if not (row := db.execute(query, (run_id,)).fetchone()):
                raise BadRequest(f"There is no run {one_line(run_id, 100)!r}. `green-agent runs` lists them.")
            return self._read_run(row[0])

        return await self._database.transact(select)

    async def outcomes(self, run_id: str) -> dict[Key, Outcome]:
        query = "SELECT task_id, attempt, outcome FROM trials WHERE run_id = ?"
        return await self._database.transact(
            lambda db: {(task_id, attempt): outcome for task_id, attempt, outcome in db.execute(query, (run_id,))}
        )

    async def results(self, run_id: str) -> list[Result]:
        """In the order of the tasks. No transcript is read."""
        return await self._database.transact(lambda db: list(_results(db, run_id)))

    async def outlines(self, run_id: str) -> list[Outline]:
        return await self._database.transact(lambda db: outlined(_results(db, run_id)))

    async def records(self, run_id: str) -> AsyncIterator[tuple[Result, Trial]]:
        """In the order of the tasks, with about a megabyte of transcripts in memory at a time."""
        after = (-1, -1)
        while batch := await self._database.transact(functools.partial(_batch, run_id=run_id, after=after)):
            for record in batch:
                yield record
            after = (batch[-1][0].position, batch[-1][0].attempt)

    async def record(self, run_id: str, task_id: str, attempt: int = 0) -> tuple[Result, Trial]:
        def select(db: sqlite3.Connection) -> tuple[Result, Trial]:
            query = f"{SELECT_RECORDS} AND task_id = ? AND attempt = ?"
            if not (row := db.execute(query, (run_id, task_id, attempt)).fetchone()):
                raise BadRequest(f"Run {run_id} has no attempt {attempt} at task {task_id}.")
            return _read_record(db, run_id, row, {})

        return await self._database.transact(select)

    async def trial(self, run_id: str, task_id: str, attempt: int = 0) -> Trial:
        return (await self.record(run_id, task_id, attempt))[1]

    async def append_to_ledger(self, run_id: str, entries: Mapping[str, str]) -> None:
        """JSON texts, by their ids."""
        rows = [(run_id, *entry) for entry in entries.items()]
        await self._database.transact(lambda db: db.executemany("INSERT INTO ledger VALUES (?, ?, ?)", rows).close())

    async def ledger(self, run_id: str) -> list[str]:
        query = "SELECT entry FROM ledger WHERE run_id = ? ORDER BY rowid"
        return await self._database.transact(lambda db: [entry for (entry,) in db.execute(query, (run_id,))])

    def _read_run(self, text: str) -> Run:
        run = Run.model_validate_json(text)
        killed = run.status == "running" and not self._claims.is_claimed(run.run_id)
        return run.model_copy(update={"status": "interrupted"}) if killed else run


def _results(db: sqlite3.Connection, run_id: str) -> Iterator[Result]:
    query = "SELECT result FROM trials WHERE run_id = ? ORDER BY position, attempt"
    return (Result.model_validate_json(result) for (result,) in db.execute(query, (run_id,)))


def _batch(db: sqlite3.Connection, run_id: str, after: tuple[int, int]) -> list[tuple[Result, Trial]]:
    query = f"{SELECT_RECORDS} AND (position, attempt) > (?, ?) ORDER BY position, attempt"
    batch, characters = [], 0
    briefings: dict[str, str] = {}
    with contextlib.closing(db.execute(query, (run_id, *after))) as rows:
        while characters < BATCH_CHARACTERS and (row := rows.fetchone()):
            batch.append(_read_record(db, run_id, row, briefings))
            characters += sum(map(len, row))
    return batch


def _read_record(
    db: sqlite3.Connection, run_id: str, row: tuple[str, str, str], known_briefings: dict[str, str]
) -> tuple[Result, Trial]:
    result, digests, trial = row
    briefings = {}
    for role, digest in json.loads(digests).items():
        if digest not in known_briefings:
            query = "SELECT text FROM briefings WHERE run_id = ? AND digest = ?"
            (known_briefings[digest],) = db.execute(query, (run_id, digest)).fetchone()
        briefings[role] = known_briefings[digest]
    briefed = Trial.model_validate_json(trial).model_copy(update={"briefings": briefings})
    return Result.model_validate_json(result), briefed
