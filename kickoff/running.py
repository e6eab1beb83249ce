"""Running a command's asynchronous work, until it is done or told to stop."""

import gc
import logging
import signal
import sys
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from green_agent import GreenAgentError

T = TypeVar("T")


def serve_app(name: str, create: Callable[[str], Awaitable[Any]], host: str, port: int, card_url: str | None) -> None:
    import uvloop

    from green_agent import hosting

    async def serve() -> None:
        with hosting.listen(host, port) as socket:
            url = hosting.url_of(socket)
            served = await create(card_url or url)
            gc.freeze()
            print(f"{name} is listening at {url}", file=sys.stderr, flush=True)
            await hosting.serve(served, socket)

    logging.getLogger("green_agent").setLevel(logging.INFO)
    uvloop.run(serve())


def run_stoppably(work: Coroutine[Any, Any, T], farewell: str = "Interrupted. Finished trials are stored.") -> T:
    """SIGTERM and a closed terminal unwind the work as Ctrl-C does, so that what it started is stopped."""

    import asyncio

    import uvloop

    async def stoppable() -> T:
        task = asyncio.ensure_future(work)
        for signal_number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(signal_number) is not signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(signal_number, task.cancel)
        return await task

    try:
        return uvloop.run(stoppable())
    except (KeyboardInterrupt, asyncio.CancelledError):
        raise GreenAgentError(farewell) from None
