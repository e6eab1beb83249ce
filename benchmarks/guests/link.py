"""Runs a guest program under any Python: `link.py PROGRAM OPTIONS [SOCKET]`. It needs only the standard library.

With a socket, the program's `prepare(options)` is called once and returns a coroutine function. That is run for each
connection in a forked process, so trials share no state and none pays for the imports. Without, `describe(options)`
is printed. Messages are lines of JSON.
"""

import asyncio
import contextlib
import importlib
import json
import os
import select
import signal
import socket
import sys
import traceback
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

LONGEST_MESSAGE = 2**26


class Line:
    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self._writer = writer
        self.inbox: asyncio.Queue[Any] = asyncio.Queue()

    async def send(self, message: Any) -> None:
        self._writer.write(json.dumps(message).encode() + b"\n")
        await self._writer.drain()


Handler = Callable[[Line], Coroutine[Any, Any, None]]


async def _attend(connection: socket.socket, handle: Handler) -> None:
    """When the host hangs up, the handler is cancelled, and has time to take its sandbox down."""
    reader, writer = await asyncio.open_unix_connection(sock=connection, limit=LONGEST_MESSAGE)
    line = Line(writer)
    work = asyncio.create_task(handle(line))
    work.add_done_callback(lambda work: writer.write_eof())
    with contextlib.suppress(ConnectionError):
        while message := await reader.readline():
            line.inbox.put_nowait(json.loads(message))
    work.cancel()
    with contextlib.suppress(asyncio.CancelledError, ConnectionError):
        await work


def _serve(listener: socket.socket, handle: Handler) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:  # Input ends with the host.
        with listener.accept()[0] as connection:
            if not os.fork():
                try:
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    asyncio.run(_attend(connection, handle))
                except Exception:
                    traceback.print_exc()
                finally:
                    os._exit(0)
    with contextlib.suppress(ChildProcessError):
        os.wait()  # With SIGCHLD ignored, this returns once all have ended.


def main(program: str, options: str, address: str | None = None) -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Frameworks print.
    sys.path.append(str(Path(program).parent))
    guest = importlib.import_module(Path(program).stem)
    if not address:
        return print(json.dumps(guest.describe(json.loads(options))), file=answers, flush=True)
    handle = guest.prepare(json.loads(options))
    with socket.create_server(address, family=socket.AF_UNIX, backlog=4096) as listener:
        print("ready", file=answers, flush=True)
        _serve(listener, handle)


if __name__ == "__main__":
    main(*sys.argv[1:])
