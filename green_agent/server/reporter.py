"""Telling a caller how its assessment goes, and how it ended."""

import asyncio
import contextlib
import dataclasses
import json
import time
from collections.abc import AsyncIterator
from typing import Any

from a2a.helpers import new_text_part
from a2a.server.tasks import TaskUpdater
from a2a.types import Message, TaskState

from green_agent.analysis.row import Row
from green_agent.analysis.summary import summarise
from green_agent.engine.runner import Progress
from green_agent.server.battles import BattleLog

UPDATE_SECONDS = 0.5
HEARTBEAT_SECONDS = 2  # Some of the platform's clients give up after 5 s of silence.


class Reporter:
    def __init__(self, updater: TaskUpdater) -> None:
        self._updater = updater
        self._progress: Progress | None = None
        self._urgent = asyncio.Event()
        self.run_id: str | None = None
        self.warnings: list[str] = []
        self.battle_log: BattleLog | None = None

    def note_run(self, run_id: str) -> None:
        """Reported at once, so that after a crash the task can name the run to resume."""
        self.run_id = run_id
        self._urgent.set()

    def note_progress(self, progress: Progress) -> None:
        self._progress = progress

    @contextlib.asynccontextmanager
    async def working(self) -> AsyncIterator[None]:
        """Keeps the stream alive, however fast or slow the trials end."""
        reporting = asyncio.create_task(self._report())
        try:
            yield
        finally:
            reporting.cancel()
            await asyncio.wait([reporting])

    async def complete(self, row: Row) -> None:
        prose = "\n".join([*summarise(row), *(f"Warning: {warning}" for warning in self.warnings)])
        await self._tell_backend(prose, row)
        # As text, because a data part would turn the row's integers into floats.
        parts = [new_text_part(prose), new_text_part(json.dumps(row), media_type="application/json")]
        await self._updater.add_artifact(parts, name="Result", metadata={"warnings": self.warnings})
        await self.end(TaskState.TASK_STATE_COMPLETED)

    async def fail(self, cause: str) -> None:
        await self._tell_backend(cause, None)
        await self.end(TaskState.TASK_STATE_FAILED, cause)

    async def end(self, state: TaskState, words: str | None = None) -> None:
        await self._updater.update_status(state, self._message(words), metadata=self._metadata())

    async def _tell_backend(self, summary: str, row: Row | None) -> None:
        if self.battle_log:
            async with self.working():
                await self.battle_log.result(summary, row)

    async def _report(self) -> None:
        sent_at, sent, sent_percent = time.monotonic(), None, None
        while True:
            if (metadata := self._metadata()) != sent or time.monotonic() - sent_at >= HEARTBEAT_SECONDS:
                progress, words = self._progress, None
                percent = progress and 100 * progress.done // max(progress.total, 1)
                # Words stay in the task's history for good, so there are at most a hundred of them.
                if progress and percent != sent_percent:
                    words = f"{progress.done} of {progress.total} trials done, {progress.passed} passed."
                    if self.battle_log:
                        self.battle_log.event(words)
                await self._updater.update_status(TaskState.TASK_STATE_WORKING, self._message(words), metadata=metadata)
                sent_at, sent, sent_percent = time.monotonic(), metadata, percent
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(UPDATE_SECONDS):
                    await self._urgent.wait()
            self._urgent.clear()

    def _metadata(self) -> dict[str, Any]:
        known = {"run_id": self.run_id, "progress": self._progress and dataclasses.asdict(self._progress)}
        return {name: value for name, value in known.items() if value}

    def _message(self, words: str | None) -> Message | None:
        return self._updater.new_agent_message([new_text_part(words)]) if words else None
