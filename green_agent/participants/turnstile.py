"""Keeping the event loop quick to answer while thousands of trials are ready at once."""

import asyncio


class Turnstile:
    """Lets one trial through in each turn of the loop. Otherwise a request for the card would wait for them all."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    async def wait(self) -> None:
        async with self._lock:
            await asyncio.sleep(0)
