"""Starting a scenario's agents, and stopping them again whatever happens."""

import asyncio
import contextlib
import os
import shlex
import signal
import sys
import sysconfig
import tempfile
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import aiohttp

from green_agent import BadRequest, RunFailed
from green_agent.core.errors import one_line
from green_agent.participants.addresses import parse_url
from green_agent.participants.card import Endpoint, discover
from kickoff.scenario import Agent

START_SECONDS = 60
STOP_SECONDS = 5


@dataclass(frozen=True)
class Started:
    agent: Agent
    process: asyncio.subprocess.Process
    log: IO[bytes]

    async def ready(self, client: aiohttp.ClientSession) -> Endpoint:
        deadline = time.monotonic() + START_SECONDS
        while self.process.returncode is None:
            try:
                return await discover(client, self.agent.endpoint)
            except BadRequest as error:
                if time.monotonic() > deadline:
                    raise RunFailed(f"`{self.agent.cmd}` is not ready after {START_SECONDS} s. {error}") from None
            await asyncio.sleep(0.05)
        self.log.seek(0)
        last_words = self.log.read().decode(errors="replace").strip().rpartition("\n")[2].removeprefix("Error: ")
        raise BadRequest(f"`{self.agent.cmd}` exited with code {self.process.returncode}. {one_line(last_words)}")


@contextlib.asynccontextmanager
async def running(agent: Agent, *, show_logs: bool) -> AsyncIterator[Started]:
    await _require_free_port(agent)
    with tempfile.TemporaryFile() as log:
        try:
            process = await asyncio.create_subprocess_exec(
                *shlex.split(agent.cmd),
                env={**os.environ, "PATH": _search_path()},
                stdin=asyncio.subprocess.DEVNULL,
                stdout=sys.stderr if show_logs else log,
                stderr=asyncio.subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            raise BadRequest(f"Cannot start `{agent.cmd}`: {error.strerror}.") from None
        try:
            yield Started(agent, process, log)
        finally:
            await _stop(process)


async def _require_free_port(agent: Agent) -> None:
    """Otherwise whatever listens there would be assessed in the agent's place."""
    url = parse_url(agent.endpoint)
    with contextlib.suppress(OSError):
        _, connection = await asyncio.wait_for(asyncio.open_connection(url.host, url.port), 1)
        connection.close()
        raise BadRequest(f"Cannot start `{agent.cmd}`: port {url.port} of {url.host} is already in use.")


def _search_path() -> str:
    """A scenario's `green-agent` and `python` are this installation's, whether or not it is activated."""
    own = sysconfig.get_path("scripts"), str(Path(sys.argv[0]).absolute().parent)
    return os.pathsep.join((own[0], os.environ.get("PATH", os.defpath), own[1]))


async def _stop(process: asyncio.subprocess.Process) -> None:
    """The whole group, since a command may be a wrapper around the server."""
    try:
        with contextlib.suppress(ProcessLookupError, TimeoutError):
            os.killpg(process.pid, signal.SIGTERM)
            await asyncio.wait_for(process.wait(), STOP_SECONDS)
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    await process.wait()
