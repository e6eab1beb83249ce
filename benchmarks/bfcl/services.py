"""Talking to the processes in which the simulated services run."""

import asyncio
import contextlib
import json
import sys
import tempfile
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from typing import Any

from benchmarks.bfcl import service_host
from benchmarks.bfcl.category import WHEEL, Json
from green_agent import EvaluatorFault

STOPPED = f"{service_host.FAILURE}the call took too much time or memory, and was stopped."


class Host:
    """Started by the first trial that needs it."""

    def __init__(self, clean_up: contextlib.AsyncExitStack) -> None:
        self._clean_up, self._starting = clean_up, asyncio.Lock()
        self._address: str | None = None

    async def connect(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        async with self._starting:  # A full backlog of a Unix socket looks like a connection that broke.
            self._address = self._address or await self._start()
            return await asyncio.open_unix_connection(self._address, limit=service_host.LONGEST_ANSWER)

    async def _start(self) -> str:
        address = str(Path(self._clean_up.enter_context(tempfile.TemporaryDirectory())) / "services")
        command, pipe = (sys.executable, "-P", service_host.__file__, WHEEL.path(), address), asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, start_new_session=True)
        assert process.stdin and process.stdout
        self._clean_up.push_async_callback(process.wait)
        self._clean_up.callback(process.stdin.close)
        if not await process.stdout.readline():
            raise EvaluatorFault("BFCL's services could not be started.")
        return address


@contextlib.asynccontextmanager
async def hosting() -> AsyncIterator[Host]:
    async with contextlib.AsyncExitStack() as clean_up:
        yield Host(clean_up)


class Services:
    """One fresh set. If a request ends its process, the next one is brought to the same state first."""

    def __init__(self, host: Host, configs: Mapping[str, Json], long_context: bool) -> None:
        self._host = host
        self._history: list[Any] = [[configs, long_context]]
        self._line: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def call(self, service: str, name: str, arguments: Json) -> str:
        request = [service, name, arguments]
        if not (answer := await self._ask(request)):
            return STOPPED
        self._history.append(request)
        return str(json.loads(answer)).encode(errors="replace").decode()

    async def changes(self) -> list[Any]:
        """Pairs of a path and its new value."""
        return list(json.loads(await self._ask(None) or '[[["state"], "(endless)"]]'))

    def close(self) -> None:
        if self._line:
            self._line[1].close()
        self._line = None

    async def _ask(self, request: Any) -> bytes:
        if not self._line:
            self._line = await self._host.connect()
            for earlier in self._history:
                if not await self._exchange(earlier):
                    raise EvaluatorFault("BFCL's services stopped.")
        return await self._exchange(request)

    async def _exchange(self, request: Any) -> bytes:
        assert self._line
        reader, writer = self._line
        writer.write(json.dumps(request).encode() + b"\n")
        if (answer := await reader.readline()).endswith(b"\n"):
            return answer
        self.close()
        return b""
