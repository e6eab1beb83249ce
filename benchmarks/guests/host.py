"""Starting a guest program, and talking to one of its processes."""

import asyncio
import contextlib
import json
import os
import subprocess
import tempfile
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.guests import link
from green_agent import BadRequest, EvaluatorFault, one_line


@dataclass(frozen=True)
class Line:
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    async def ask(self, message: Any) -> Any:
        """The guest's next message, or `EOFError` if its process has ended."""
        self.writer.write(json.dumps(message).encode() + b"\n")
        with contextlib.suppress(ConnectionError):
            if (answer := await self.reader.readline()).endswith(b"\n"):
                return json.loads(answer)
        raise EOFError

    def close(self) -> None:
        self.writer.close()


@dataclass(frozen=True)
class Guest:
    name: str
    python: str
    program: Path
    options: Any
    environment: Mapping[str, str] = field(default_factory=dict)

    @property
    def command(self) -> list[str]:
        return [self.python, "-P", link.__file__, str(self.program), json.dumps(self.options)]

    def describe(self) -> Any:
        """This blocks."""
        environment = {**os.environ, **self.environment}
        done = subprocess.run(self.command, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            raise BadRequest(f"{self.name}: {_last_words(done.stderr)}")
        return json.loads(done.stdout)

    @contextlib.asynccontextmanager
    async def hosted(self) -> AsyncIterator["Host"]:
        async with contextlib.AsyncExitStack() as clean_up:
            yield Host(self, clean_up)


class Host:
    """The guest is started by the first trial that needs it."""

    def __init__(self, guest: Guest, clean_up: contextlib.AsyncExitStack) -> None:
        self._guest, self._clean_up, self._connecting = guest, clean_up, asyncio.Lock()
        self._address: str | None = None

    async def connect(self) -> Line:
        async with self._connecting:
            self._address = self._address or await self._start()
            return Line(*await asyncio.open_unix_connection(self._address, limit=link.LONGEST_MESSAGE))

    async def _start(self) -> str:
        folder = Path(self._clean_up.enter_context(tempfile.TemporaryDirectory()))
        guest, address, log, pipe = self._guest, str(folder / "line"), folder / "log", asyncio.subprocess.PIPE
        environment = {**os.environ, **guest.environment, "TMPDIR": str(folder)}
        with log.open("wb") as errors:
            process = await asyncio.create_subprocess_exec(
                *guest.command, address, stdin=pipe, stdout=pipe, stderr=errors, env=environment, start_new_session=True
            )
        assert process.stdin and process.stdout
        self._clean_up.push_async_callback(process.wait)
        self._clean_up.callback(process.stdin.close)
        if not await process.stdout.readline():
            raise EvaluatorFault(f"{guest.name} did not start: {_last_words(log.read_bytes())}")
        return address


def _last_words(log: bytes) -> str:
    return one_line(log.decode(errors="replace").strip().rpartition("\n")[2])
