"""Calls to addresses that a caller gave us: webhooks, and the first generation's backend."""

import asyncio
import logging
from collections.abc import Coroutine, Mapping, Sequence
from typing import Any

from green_agent.participants.addresses import parse_url, require_allowed
from green_agent.participants.http import open_session

logger = logging.getLogger(__name__)

PAUSES = (0.5, 1, 2, 4, 8, 16, 32, 64)
CALL_SECONDS = 10


class Courier:
    def __init__(self, hosts: Sequence[str]) -> None:
        self._hosts = hosts
        self._client = open_session(hosts)
        self._errands: set[asyncio.Task[Any]] = set()

    def check(self, url: str) -> None:
        require_allowed(url, self._hosts)

    def in_background(self, errand: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        task = asyncio.create_task(errand)
        self._errands.add(task)
        task.add_done_callback(self._errands.discard)
        return task

    async def deliver(
        self, method: str, url: str, body: Any, headers: Mapping[str, str] | None = None, *, retry: bool = True
    ) -> None:
        """Tries again for two minutes, unless the receiver says that the call itself is wrong."""
        for pause in (0, *PAUSES) if retry else (0,):
            await asyncio.sleep(pause)
            try:
                call = self._client.request(method, url.strip(), json=body, headers=headers, allow_redirects=False)
                async with asyncio.timeout(CALL_SECONDS), call as response:
                    if response.status < 300:
                        return
            except Exception as error:  # Whatever it is, it must not touch the run.
                cause = type(error).__name__
            else:
                cause = f"HTTP {response.status}"
                if response.status < 500 and response.status not in (408, 429):
                    break
        logger.warning("Gave up calling %s back: %s", parse_url(url).host, cause)

    async def aclose(self) -> None:
        for errand in self._errands:
            errand.cancel()
        await asyncio.gather(*self._errands, return_exceptions=True)
        await self._client.close()
