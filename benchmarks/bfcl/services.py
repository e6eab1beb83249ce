"""Talking to the processes in which the simulated services run."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchmarks.bfcl import service_host
from benchmarks.bfcl.category import WHEEL, Json
from benchmarks.guests.host import Guest, Host, Line
from green_agent import EvaluatorFault

STOPPED = f"{service_host.FAILURE}the call took too much time or memory, and was stopped."


def guest() -> Guest:
    return Guest("BFCL's services", sys.executable, Path(service_host.__file__), str(WHEEL.path()))


class Services:
    """One fresh set. If a request ends its process, the next one is brought to the same state first."""

    def __init__(self, host: Host, configs: Mapping[str, Json], long_context: bool) -> None:
        self._host = host
        self._history: list[Any] = [[configs, long_context]]
        self._line: Line | None = None

    async def call(self, service: str, name: str, arguments: Json) -> str:
        if (result := await self._ask(request := [service, name, arguments])) is None:
            return STOPPED
        self._history.append(request)
        return str(result).encode(errors="replace").decode()

    async def changes(self) -> Any:
        """Pairs of a path and its new value."""
        changes = await self._ask(None)
        return [[["state"], "(endless)"]] if changes is None else changes

    def close(self) -> None:
        if self._line:
            self._line.close()
        self._line = None

    async def _ask(self, request: Any) -> Any:
        line = self._line or await self._restored()
        try:
            return await line.ask(request)
        except EOFError:
            self.close()

    async def _restored(self) -> Line:
        self._line = await self._host.connect()
        try:
            for earlier in self._history:
                await self._line.ask(earlier)
        except EOFError:
            raise EvaluatorFault("BFCL's services stopped.") from None
        return self._line
