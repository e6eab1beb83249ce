"""A2A tasks. Only those that are running take memory; each also has a file, which outlives the server."""

import asyncio
import contextlib
import hashlib
import logging
import time
from dataclasses import dataclass
from pathlib import Path

from a2a.helpers import new_text_message
from a2a.server.context import ServerCallContext
from a2a.server.tasks import TaskStore
from a2a.types import ListTasksRequest, ListTasksResponse, Task, TaskState
from a2a.utils.constants import TERMINAL_TASK_STATES
from a2a.utils.errors import UnsupportedOperationError
from google.protobuf.json_format import MessageToJson, Parse, ParseError

from green_agent.core.errors import RunFailed
from green_agent.engine.claims import Claims

logger = logging.getLogger(__name__)

KEPT_DAYS = 30


@dataclass
class _Live:
    task: Task
    claim: contextlib.AsyncExitStack
    written: tuple[bool, str | None] | None = None


class TaskFiles(TaskStore):
    """A file gains a line when its task begins, gets a run, and ends. The server that runs the task claims it."""

    def __init__(self, folder: Path) -> None:
        self._claims = Claims(folder)
        self._live: dict[str, _Live] = {}

    async def save(self, task: Task, context: ServerCallContext) -> None:
        live = self._live.setdefault(task.id, _Live(task, contextlib.AsyncExitStack()))
        live.task = task
        ended, path = task.status.state in TERMINAL_TASK_STATES, self._path(task.id)
        if (milestone := (ended, _run_id(task))) == live.written:
            return
        first, live.written = not live.written, milestone
        try:
            if first:
                await live.claim.enter_async_context(self._claims.claim(path.name))
            await asyncio.to_thread(_append, path, task)
        except (OSError, RunFailed) as error:
            logger.error("A task stays in memory, since it cannot be saved: %s", error)
        else:
            if ended:
                await self._live.pop(task.id).claim.aclose()

    async def get(self, task_id: str, context: ServerCallContext) -> Task | None:
        if live := self._live.get(task_id):
            return live.task
        return await asyncio.to_thread(self._read, self._path(task_id))

    async def list(self, params: ListTasksRequest, context: ServerCallContext) -> ListTasksResponse:
        raise UnsupportedOperationError("Tasks cannot be listed.")

    async def delete(self, task_id: str, context: ServerCallContext) -> None:
        raise UnsupportedOperationError("Tasks cannot be deleted.")

    def forget_old(self) -> None:
        for path in self._claims.folder.glob("*"):
            with contextlib.suppress(OSError):
                if time.time() - path.stat().st_mtime > KEPT_DAYS * 86_400:
                    path.unlink()

    def _path(self, task_id: str) -> Path:
        return self._claims.folder / hashlib.sha256(task_id.encode()).hexdigest()

    def _read(self, path: Path) -> Task | None:
        running_elsewhere = self._claims.is_claimed(path.name) if path.is_file() else False
        task = _last_saved(path)
        if not task or task.status.state in TERMINAL_TASK_STATES:
            return task
        if running_elsewhere:
            return None
        run_id = _run_id(task)
        advice = way_to_resume(run_id) if run_id else "No trial had begun. Send the request again."
        words = f"The server stopped before the assessment was over. {advice}"
        task.status.state = TaskState.TASK_STATE_FAILED
        task.status.message.CopyFrom(new_text_message(words, context_id=task.context_id, task_id=task.id))
        return task


def way_to_resume(run_id: str) -> str:
    return f"Finished trials are stored, and `green-agent resume {run_id}` plays the rest."


def _run_id(task: Task) -> str | None:
    return str(task.metadata["run_id"]) if "run_id" in task.metadata else None


def _append(path: Path, task: Task) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write("\n" + MessageToJson(task, indent=None))


def _last_saved(path: Path) -> Task | None:
    for line in reversed(path.read_bytes().splitlines() if path.is_file() else ()):
        with contextlib.suppress(ParseError):  # A kill or a full disk may have cut it short.
            return Parse(line, Task())
    return None
